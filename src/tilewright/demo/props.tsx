<?xml version='1.0' encoding='UTF-8'?>
<tileset version="1.10" name="props" tilewidth="80" tileheight="112" tilecount="53" columns="0">
<tile id="0" type="house" x="0" y="0" width="64" height="96"><properties><property name="on_use" value="say &quot;You can smell supper, but nobody comes to the door.&quot;" /></properties><image source="props.png" width="640" height="448" /><objectgroup draworder="index"><object id="1" x="4" y="64" width="56" height="31" /></objectgroup><animation><frame tileid="0" duration="180" /><frame tileid="1" duration="180" /><frame tileid="2" duration="180" /><frame tileid="3" duration="180" /><frame tileid="4" duration="180" /><frame tileid="5" duration="180" /><frame tileid="6" duration="180" /><frame tileid="7" duration="180" /></animation></tile>
<tile id="1" type="house" x="64" y="0" width="64" height="96"><image source="props.png" width="640" height="448" /></tile>
<tile id="2" type="house" x="128" y="0" width="64" height="96"><image source="props.png" width="640" height="448" /></tile>
<tile id="3" type="house" x="192" y="0" width="64" height="96"><image source="props.png" width="640" height="448" /></tile>
<tile id="4" type="house" x="256" y="0" width="64" height="96"><image source="props.png" width="640" height="448" /></tile>
<tile id="5" type="house" x="320" y="0" width="64" height="96"><image source="props.png" width="640" height="448" /></tile>
<tile id="6" type="house" x="384" y="0" width="64" height="96"><image source="props.png" width="640" height="448" /></tile>
<tile id="7" type="house" x="448" y="0" width="64" height="96"><image source="props.png" width="640" height="448" /></tile>
<tile id="8" type="house" x="0" y="96" width="64" height="96"><properties><property name="on_use" value="say &quot;You can smell supper, but nobody comes to the door.&quot;" /></properties><image source="props.png" width="640" height="448" /><objectgroup draworder="index"><object id="1" x="4" y="64" width="56" height="31" /></objectgroup><animation><frame tileid="8" duration="180" /><frame tileid="9" duration="180" /><frame tileid="10" duration="180" /><frame tileid="11" duration="180" /><frame tileid="12" duration="180" /><frame tileid="13" duration="180" /><frame tileid="14" duration="180" /><frame tileid="15" duration="180" /></animation></tile>
<tile id="9" type="house" x="64" y="96" width="64" height="96"><image source="props.png" width="640" height="448" /></tile>
<tile id="10" type="house" x="128" y="96" width="64" height="96"><image source="props.png" width="640" height="448" /></tile>
<tile id="11" type="house" x="192" y="96" width="64" height="96"><image source="props.png" width="640" height="448" /></tile>
<tile id="12" type="house" x="256" y="96" width="64" height="96"><image source="props.png" width="640" height="448" /></tile>
<tile id="13" type="house" x="320" y="96" width="64" height="96"><image source="props.png" width="640" height="448" /></tile>
<tile id="14" type="house" x="384" y="96" width="64" height="96"><image source="props.png" width="640" height="448" /></tile>
<tile id="15" type="house" x="448" y="96" width="64" height="96"><image source="props.png" width="640" height="448" /></tile>
<tile id="16" type="house" x="0" y="192" width="80" height="96"><properties><property name="on_use" value="say &quot;You can smell supper, but nobody comes to the door.&quot;" /></properties><image source="props.png" width="640" height="448" /><objectgroup draworder="index"><object id="1" x="4" y="64" width="72" height="31" /></objectgroup><animation><frame tileid="16" duration="180" /><frame tileid="17" duration="180" /><frame tileid="18" duration="180" /><frame tileid="19" duration="180" /><frame tileid="20" duration="180" /><frame tileid="21" duration="180" /><frame tileid="22" duration="180" /><frame tileid="23" duration="180" /></animation></tile>
<tile id="17" type="house" x="80" y="192" width="80" height="96"><image source="props.png" width="640" height="448" /></tile>
<tile id="18" type="house" x="160" y="192" width="80" height="96"><image source="props.png" width="640" height="448" /></tile>
<tile id="19" type="house" x="240" y="192" width="80" height="96"><image source="props.png" width="640" height="448" /></tile>
<tile id="20" type="house" x="320" y="192" width="80" height="96"><image source="props.png" width="640" height="448" /></tile>
<tile id="21" type="house" x="400" y="192" width="80" height="96"><image source="props.png" width="640" height="448" /></tile>
<tile id="22" type="house" x="480" y="192" width="80" height="96"><image source="props.png" width="640" height="448" /></tile>
<tile id="23" type="house" x="560" y="192" width="80" height="96"><image source="props.png" width="640" height="448" /></tile>
<tile id="24" type="lighthouse" x="0" y="288" width="48" height="112"><image source="props.png" width="640" height="448" /><objectgroup draworder="index"><object id="1" x="11" y="94" width="26" height="17" /></objectgroup><animation><frame tileid="24" duration="180" /><frame tileid="25" duration="180" /><frame tileid="26" duration="180" /><frame tileid="27" duration="180" /></animation></tile>
<tile id="25" type="lighthouse" x="48" y="288" width="48" height="112"><image source="props.png" width="640" height="448" /></tile>
<tile id="26" type="lighthouse" x="96" y="288" width="48" height="112"><image source="props.png" width="640" height="448" /></tile>
<tile id="27" type="lighthouse" x="144" y="288" width="48" height="112"><image source="props.png" width="640" height="448" /></tile>
<tile id="28" type="well" x="192" y="288" width="32" height="32"><properties><property name="on_use" value="say &quot;A coin winks at the bottom of the well.&quot;" /></properties><image source="props.png" width="640" height="448" /><objectgroup draworder="index"><object id="1" x="5" y="18" width="22" height="13" /></objectgroup></tile>
<tile id="29" type="lantern" x="224" y="288" width="16" height="32"><image source="props.png" width="640" height="448" /><objectgroup draworder="index"><object id="1" x="5" y="26" width="6" height="5" /></objectgroup><animation><frame tileid="29" duration="180" /><frame tileid="30" duration="180" /><frame tileid="31" duration="180" /><frame tileid="32" duration="180" /></animation></tile>
<tile id="30" type="lantern" x="240" y="288" width="16" height="32"><image source="props.png" width="640" height="448" /></tile>
<tile id="31" type="lantern" x="256" y="288" width="16" height="32"><image source="props.png" width="640" height="448" /></tile>
<tile id="32" type="lantern" x="272" y="288" width="16" height="32"><image source="props.png" width="640" height="448" /></tile>
<tile id="33" type="tree" x="288" y="288" width="48" height="64"><image source="props.png" width="640" height="448" /><objectgroup draworder="index"><object id="1" x="18" y="54" width="12" height="8" /></objectgroup></tile>
<tile id="34" type="tree" x="336" y="288" width="48" height="64"><image source="props.png" width="640" height="448" /><objectgroup draworder="index"><object id="1" x="18" y="54" width="12" height="8" /></objectgroup></tile>
<tile id="35" type="tree" x="384" y="288" width="48" height="64"><image source="props.png" width="640" height="448" /><objectgroup draworder="index"><object id="1" x="18" y="54" width="12" height="8" /></objectgroup></tile>
<tile id="36" type="tree" x="432" y="288" width="48" height="64"><image source="props.png" width="640" height="448" /><objectgroup draworder="index"><object id="1" x="18" y="54" width="12" height="8" /></objectgroup></tile>
<tile id="37" type="bush" x="480" y="288" width="24" height="20"><image source="props.png" width="640" height="448" /><objectgroup draworder="index"><object id="1" x="4" y="10" width="16" height="8" /></objectgroup></tile>
<tile id="38" type="bush" x="504" y="288" width="24" height="20"><image source="props.png" width="640" height="448" /><objectgroup draworder="index"><object id="1" x="4" y="10" width="16" height="8" /></objectgroup></tile>
<tile id="39" type="fence" x="528" y="288" width="16" height="16"><image source="props.png" width="640" height="448" /><objectgroup draworder="index"><object id="1" x="0" y="10" width="16" height="5" /></objectgroup></tile>
<tile id="40" type="barrel" x="544" y="288" width="16" height="16"><image source="props.png" width="640" height="448" /><objectgroup draworder="index"><object id="1" x="2" y="8" width="12" height="7" /></objectgroup></tile>
<tile id="41" type="pillar" x="560" y="288" width="16" height="48"><image source="props.png" width="640" height="448" /><objectgroup draworder="index"><object id="1" x="1" y="37" width="14" height="10" /></objectgroup></tile>
<tile id="42" type="brazier" x="576" y="288" width="16" height="32"><image source="props.png" width="640" height="448" /><objectgroup draworder="index"><object id="1" x="4" y="26" width="8" height="5" /></objectgroup><animation><frame tileid="42" duration="180" /><frame tileid="43" duration="180" /><frame tileid="44" duration="180" /><frame tileid="45" duration="180" /></animation></tile>
<tile id="43" type="brazier" x="592" y="288" width="16" height="32"><image source="props.png" width="640" height="448" /></tile>
<tile id="44" type="brazier" x="608" y="288" width="16" height="32"><image source="props.png" width="640" height="448" /></tile>
<tile id="45" type="brazier" x="624" y="288" width="16" height="32"><image source="props.png" width="640" height="448" /></tile>
<tile id="46" type="rail" x="0" y="400" width="64" height="32"><image source="props.png" width="640" height="448" /><objectgroup draworder="index"><object id="1" x="0" y="28" width="64" height="4" /></objectgroup></tile>
<tile id="47" type="boat" x="64" y="400" width="48" height="48"><image source="props.png" width="640" height="448" /><objectgroup draworder="index"><object id="1" x="3" y="30" width="42" height="15" /></objectgroup><animation><frame tileid="47" duration="180" /><frame tileid="48" duration="180" /><frame tileid="49" duration="180" /><frame tileid="50" duration="180" /><frame tileid="51" duration="180" /><frame tileid="52" duration="180" /></animation></tile>
<tile id="48" type="boat" x="112" y="400" width="48" height="48"><image source="props.png" width="640" height="448" /></tile>
<tile id="49" type="boat" x="160" y="400" width="48" height="48"><image source="props.png" width="640" height="448" /></tile>
<tile id="50" type="boat" x="208" y="400" width="48" height="48"><image source="props.png" width="640" height="448" /></tile>
<tile id="51" type="boat" x="256" y="400" width="48" height="48"><image source="props.png" width="640" height="448" /></tile>
<tile id="52" type="boat" x="304" y="400" width="48" height="48"><image source="props.png" width="640" height="448" /></tile>
</tileset>
