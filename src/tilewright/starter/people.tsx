<?xml version='1.0' encoding='UTF-8'?>
<tileset version="1.10" name="people" tilewidth="16" tileheight="24" tilecount="18" columns="9">
<image source="people.png" width="144" height="48" />
<tile id="0" type="hero"><properties><property name="pose" value="idle_down" /></properties></tile>
<tile id="1" type="hero"><properties><property name="pose" value="walk_down" /></properties><animation><frame tileid="1" duration="130" /><frame tileid="0" duration="130" /><frame tileid="2" duration="130" /><frame tileid="0" duration="130" /></animation></tile>
<tile id="3" type="hero"><properties><property name="pose" value="idle_up" /></properties></tile>
<tile id="4" type="hero"><properties><property name="pose" value="walk_up" /></properties><animation><frame tileid="4" duration="130" /><frame tileid="3" duration="130" /><frame tileid="5" duration="130" /><frame tileid="3" duration="130" /></animation></tile>
<tile id="6" type="hero"><properties><property name="pose" value="idle_right" /></properties></tile>
<tile id="7" type="hero"><properties><property name="pose" value="walk_right" /></properties><animation><frame tileid="7" duration="130" /><frame tileid="6" duration="130" /><frame tileid="8" duration="130" /><frame tileid="6" duration="130" /></animation></tile>
<tile id="9" type="keeper"><properties><property name="pose" value="idle_down" /></properties><objectgroup draworder="index"><object id="1" x="3" y="18" width="10" height="6" /></objectgroup></tile>
<tile id="10" type="keeper"><properties><property name="pose" value="walk_down" /></properties><objectgroup draworder="index"><object id="1" x="3" y="18" width="10" height="6" /></objectgroup><animation><frame tileid="10" duration="130" /><frame tileid="9" duration="130" /><frame tileid="11" duration="130" /><frame tileid="9" duration="130" /></animation></tile>
<tile id="12" type="keeper"><properties><property name="pose" value="idle_up" /></properties><objectgroup draworder="index"><object id="1" x="3" y="18" width="10" height="6" /></objectgroup></tile>
<tile id="13" type="keeper"><properties><property name="pose" value="walk_up" /></properties><objectgroup draworder="index"><object id="1" x="3" y="18" width="10" height="6" /></objectgroup><animation><frame tileid="13" duration="130" /><frame tileid="12" duration="130" /><frame tileid="14" duration="130" /><frame tileid="12" duration="130" /></animation></tile>
<tile id="15" type="keeper"><properties><property name="pose" value="idle_right" /></properties><objectgroup draworder="index"><object id="1" x="3" y="18" width="10" height="6" /></objectgroup></tile>
<tile id="16" type="keeper"><properties><property name="pose" value="walk_right" /></properties><objectgroup draworder="index"><object id="1" x="3" y="18" width="10" height="6" /></objectgroup><animation><frame tileid="16" duration="130" /><frame tileid="15" duration="130" /><frame tileid="17" duration="130" /><frame tileid="15" duration="130" /></animation></tile>
</tileset>
