<?xml version='1.0' encoding='UTF-8'?>
<tileset version="1.10" name="cellar" tilewidth="16" tileheight="16" tilecount="112" columns="16">
<image source="cellar.png" width="256" height="112" />
<tile id="0" type="solid" />
<tile id="1" type="solid" />
<tile id="2" type="solid" />
<tile id="3" type="solid" />
<tile id="4" type="solid" />
<tile id="5" type="solid" />
<tile id="6" type="solid" />
<tile id="39" type="water"><animation><frame tileid="39" duration="180" /><frame tileid="40" duration="180" /><frame tileid="41" duration="180" /><frame tileid="42" duration="180" /></animation></tile>
<tile id="43" type="water"><animation><frame tileid="43" duration="180" /><frame tileid="44" duration="180" /><frame tileid="45" duration="180" /><frame tileid="46" duration="180" /></animation></tile>
<tile id="47" type="water"><animation><frame tileid="47" duration="180" /><frame tileid="48" duration="180" /><frame tileid="49" duration="180" /><frame tileid="50" duration="180" /></animation></tile>
<tile id="54" type="water"><animation><frame tileid="54" duration="180" /><frame tileid="55" duration="180" /><frame tileid="56" duration="180" /><frame tileid="57" duration="180" /></animation></tile>
<tile id="58" type="water"><animation><frame tileid="58" duration="180" /><frame tileid="59" duration="180" /><frame tileid="60" duration="180" /><frame tileid="61" duration="180" /></animation></tile>
<tile id="62" type="water"><animation><frame tileid="62" duration="180" /><frame tileid="63" duration="180" /><frame tileid="64" duration="180" /><frame tileid="65" duration="180" /></animation></tile>
<tile id="68" type="water"><animation><frame tileid="68" duration="180" /><frame tileid="69" duration="180" /><frame tileid="70" duration="180" /><frame tileid="71" duration="180" /></animation></tile>
<tile id="72" type="water"><animation><frame tileid="72" duration="180" /><frame tileid="73" duration="180" /><frame tileid="74" duration="180" /><frame tileid="75" duration="180" /></animation></tile>
<tile id="76" type="water"><animation><frame tileid="76" duration="180" /><frame tileid="77" duration="180" /><frame tileid="78" duration="180" /><frame tileid="79" duration="180" /></animation></tile>
<tile id="80" type="water"><animation><frame tileid="80" duration="180" /><frame tileid="81" duration="180" /><frame tileid="82" duration="180" /><frame tileid="83" duration="180" /></animation></tile>
<tile id="86" type="water"><animation><frame tileid="86" duration="180" /><frame tileid="87" duration="180" /><frame tileid="88" duration="180" /><frame tileid="89" duration="180" /></animation></tile>
<tile id="96" type="solid" />
<tile id="97" type="solid" />
<tile id="100" type="solid" />
</tileset>
