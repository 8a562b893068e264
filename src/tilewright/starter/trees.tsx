<?xml version='1.0' encoding='UTF-8'?>
<tileset version="1.10" name="trees" tilewidth="48" tileheight="64" tilecount="4" columns="4">
<image source="trees.png" width="192" height="64" />
<tile id="0" type="tree"><objectgroup draworder="index"><object id="1" x="18" y="54" width="12" height="8" /></objectgroup></tile>
<tile id="1" type="tree"><objectgroup draworder="index"><object id="1" x="18" y="54" width="12" height="8" /></objectgroup></tile>
<tile id="2" type="tree"><objectgroup draworder="index"><object id="1" x="18" y="54" width="12" height="8" /></objectgroup></tile>
<tile id="3" type="tree"><objectgroup draworder="index"><object id="1" x="18" y="54" width="12" height="8" /></objectgroup></tile>
</tileset>
