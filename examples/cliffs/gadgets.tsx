<?xml version='1.0' encoding='UTF-8'?>
<tileset version="1.10" name="gadgets" tilewidth="16" tileheight="16" tilecount="24" columns="8">
<image source="gadgets.png" width="128" height="48" />
<tile id="0" type="gem"><properties><property name="on_enter" value="animate sparkle then=clear; add gems 1" /></properties><animation><frame tileid="0" duration="140" /><frame tileid="1" duration="140" /><frame tileid="2" duration="140" /><frame tileid="3" duration="140" /></animation></tile>
<tile id="4" type="sparkle"><animation><frame tileid="4" duration="60" /><frame tileid="5" duration="60" /><frame tileid="6" duration="60" /><frame tileid="7" duration="60" /></animation></tile>
<tile id="8" type="crumbling"><properties><property name="one_way" type="bool" value="true" /><property name="on_touch" value="animate crumble" /></properties></tile>
<tile id="9" type="crumble"><properties><property name="one_way" type="bool" value="true" /></properties><animation><frame tileid="9" duration="220" /><frame tileid="10" duration="220" /><frame tileid="11" duration="70" /><frame tileid="12" duration="70" /><frame tileid="13" duration="2000" /></animation></tile>
<tile id="10" type="one_way" />
<tile id="14" type="one_way" />
<tile id="15" type="ladder" />
<tile id="16" type="spring"><properties><property name="on_enter" value="launch 0 -520; animate bounce" /></properties></tile>
<tile id="17" type="bounce"><animation><frame tileid="17" duration="70" /><frame tileid="18" duration="70" /><frame tileid="19" duration="70" /></animation></tile>
</tileset>
