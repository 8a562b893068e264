<?xml version='1.0' encoding='UTF-8'?>
<tileset version="1.10" name="things" tilewidth="16" tileheight="16" tilecount="24" columns="8">
<image source="things.png" width="128" height="48" />
<tile id="0" type="gem"><properties><property name="on_enter" value="animate sparkle then=clear; add gems 1" /></properties><animation><frame tileid="0" duration="140" /><frame tileid="1" duration="140" /><frame tileid="2" duration="140" /><frame tileid="3" duration="140" /></animation></tile>
<tile id="4" type="sparkle"><animation><frame tileid="4" duration="60" /><frame tileid="5" duration="60" /><frame tileid="6" duration="60" /><frame tileid="7" duration="60" /></animation></tile>
<tile id="8" type="sign"><properties><property name="actor" type="bool" value="true" /><property name="text" value="Nothing is written here." /><property name="on_use" value="say $text" /></properties><objectgroup draworder="index"><object id="1" x="2" y="10" width="12" height="5" /></objectgroup></tile>
<tile id="9" type="chest"><properties><property name="actor" type="bool" value="true" /></properties><objectgroup draworder="index"><object id="1" x="1" y="7" width="14" height="8" /></objectgroup></tile>
<tile id="10" type="opening"><objectgroup draworder="index"><object id="1" x="1" y="7" width="14" height="8" /></objectgroup><animation><frame tileid="10" duration="250" /><frame tileid="11" duration="50" /></animation></tile>
<tile id="11" type="open_chest"><objectgroup draworder="index"><object id="1" x="1" y="7" width="14" height="8" /></objectgroup></tile>
<tile id="12" type="wisp"><animation><frame tileid="12" duration="120" /><frame tileid="13" duration="120" /><frame tileid="14" duration="120" /><frame tileid="15" duration="120" /></animation></tile>
<tile id="16" type="key"><properties><property name="on_enter" value="animate sparkle then=clear; set key; say &quot;A key!&quot;" /></properties></tile>
<tile id="17" type="gate"><properties><property name="solid" type="bool" value="true" /><property name="on_touch" value="if key; remove; else; say &quot;The gate is locked.&quot;" /></properties></tile>
<tile id="18" type="fence"><objectgroup draworder="index"><object id="1" x="0" y="10" width="16" height="5" /></objectgroup></tile>
<tile id="19" type="barrel"><objectgroup draworder="index"><object id="1" x="2" y="8" width="12" height="7" /></objectgroup></tile>
</tileset>
