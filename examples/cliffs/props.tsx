<?xml version='1.0' encoding='UTF-8'?>
<tileset version="1.10" name="props" tilewidth="48" tileheight="112" tilecount="13" columns="0">
<tile id="0" type="tree" x="0" y="0" width="48" height="64"><image source="props.png" width="640" height="112" /></tile>
<tile id="1" type="tree" x="48" y="0" width="48" height="64"><image source="props.png" width="640" height="112" /></tile>
<tile id="2" type="tree" x="96" y="0" width="48" height="64"><image source="props.png" width="640" height="112" /></tile>
<tile id="3" type="tree" x="144" y="0" width="48" height="64"><image source="props.png" width="640" height="112" /></tile>
<tile id="4" type="bush" x="192" y="0" width="24" height="20"><image source="props.png" width="640" height="112" /></tile>
<tile id="5" type="lantern" x="216" y="0" width="16" height="32"><image source="props.png" width="640" height="112" /><animation><frame tileid="5" duration="180" /><frame tileid="6" duration="180" /><frame tileid="7" duration="180" /><frame tileid="8" duration="180" /></animation></tile>
<tile id="6" type="lantern" x="232" y="0" width="16" height="32"><image source="props.png" width="640" height="112" /></tile>
<tile id="7" type="lantern" x="248" y="0" width="16" height="32"><image source="props.png" width="640" height="112" /></tile>
<tile id="8" type="lantern" x="264" y="0" width="16" height="32"><image source="props.png" width="640" height="112" /></tile>
<tile id="9" type="lighthouse" x="280" y="0" width="48" height="112"><image source="props.png" width="640" height="112" /><animation><frame tileid="9" duration="180" /><frame tileid="10" duration="180" /><frame tileid="11" duration="180" /><frame tileid="12" duration="180" /></animation></tile>
<tile id="10" type="lighthouse" x="328" y="0" width="48" height="112"><image source="props.png" width="640" height="112" /></tile>
<tile id="11" type="lighthouse" x="376" y="0" width="48" height="112"><image source="props.png" width="640" height="112" /></tile>
<tile id="12" type="lighthouse" x="424" y="0" width="48" height="112"><image source="props.png" width="640" height="112" /></tile>
</tileset>
