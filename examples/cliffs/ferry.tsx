<?xml version='1.0' encoding='UTF-8'?>
<tileset version="1.10" name="ferry" tilewidth="32" tileheight="8" tilecount="1" columns="1">
<image source="ferry.png" width="32" height="8" />
</tileset>
