<?xml version='1.0' encoding='UTF-8'?>
<tileset version="1.10" name="hero" tilewidth="16" tileheight="24" tilecount="6" columns="6">
<image source="hero.png" width="96" height="24" />
<tile id="0" type="hero"><properties><property name="pose" value="idle_right" /></properties></tile>
<tile id="1" type="hero"><properties><property name="pose" value="walk_right" /></properties><animation><frame tileid="1" duration="130" /><frame tileid="0" duration="130" /><frame tileid="2" duration="130" /><frame tileid="0" duration="130" /></animation></tile>
<tile id="3" type="hero"><properties><property name="pose" value="jump" /></properties></tile>
<tile id="4" type="hero"><properties><property name="pose" value="climb" /></properties><animation><frame tileid="4" duration="180" /><frame tileid="5" duration="180" /></animation></tile>
</tileset>
