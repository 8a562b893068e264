<?xml version='1.0' encoding='UTF-8'?>
<tileset version="1.10" name="terrain" tilewidth="16" tileheight="16" tilecount="352" columns="32">
<image source="terrain.png" width="512" height="176" />
<tile id="30" type="solid" />
<tile id="31" type="solid" />
<tile id="32" type="solid" />
<tile id="33" type="solid" />
<tile id="34" type="solid" />
<tile id="35" type="solid" />
<tile id="36" type="solid" />
<tile id="37" type="solid" />
<tile id="38" type="solid" />
<tile id="39" type="solid" />
<tile id="40" type="solid" />
<tile id="41" type="solid" />
<tile id="42" type="solid" />
<tile id="43" type="solid" />
<tile id="44" type="solid" />
<tile id="45" type="solid" />
<tile id="46" type="solid" />
<tile id="47" type="solid" />
<tile id="48" type="solid" />
<tile id="49" type="solid" />
<tile id="50" type="solid" />
<tile id="51" type="solid" />
<tile id="52" type="solid" />
<tile id="53" type="solid" />
<tile id="54" type="solid" />
<tile id="55" type="solid" />
<tile id="56" type="solid" />
<tile id="57" type="solid" />
<tile id="58" type="solid" />
<tile id="59" type="solid" />
<tile id="60" type="solid" />
<tile id="61" type="solid" />
<tile id="62" type="solid" />
<tile id="63" type="solid" />
<tile id="64" type="solid" />
<tile id="65" type="solid" />
<tile id="66" type="solid" />
<tile id="67" type="solid" />
<tile id="68" type="solid" />
<tile id="69" type="solid" />
<tile id="70" type="solid" />
<tile id="71" type="solid" />
<tile id="72" type="solid" />
<tile id="73" type="solid" />
<tile id="74" type="solid" />
<tile id="75" type="solid" />
<tile id="76" type="solid" />
<tile id="77" type="solid" />
<tile id="78" type="slope"><objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,0 16,8 16,16 0,16" /></object></objectgroup></tile>
<tile id="79" type="slope"><objectgroup draworder="index"><object id="1" x="0" y="8"><polygon points="0,0 16,8 0,8" /></object></objectgroup></tile>
<tile id="80" type="solid" />
<tile id="81" type="solid" />
<tile id="82" type="solid" />
<tile id="83" type="solid" />
<tile id="84" type="solid" />
<tile id="85" type="solid" />
<tile id="86" type="solid" />
<tile id="87" type="solid" />
<tile id="88" type="solid" />
<tile id="89" type="solid" />
<tile id="90" type="solid" />
<tile id="91" type="slope"><objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,0 16,8 16,16 0,16" /></object></objectgroup></tile>
<tile id="92" type="solid" />
<tile id="93" type="solid" />
<tile id="94" type="solid" />
<tile id="95" type="solid" />
<tile id="96" type="solid" />
<tile id="97" type="solid" />
<tile id="98" type="solid" />
<tile id="99" type="solid" />
<tile id="100" type="solid" />
<tile id="101" type="solid" />
<tile id="102" type="solid" />
<tile id="103" type="slope"><objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,0 16,16 0,16" /></object></objectgroup></tile>
<tile id="104" type="solid" />
<tile id="105" type="solid" />
<tile id="106" type="solid" />
<tile id="107" type="solid" />
<tile id="108" type="solid" />
<tile id="109" type="solid" />
<tile id="110" type="solid" />
<tile id="111" type="solid" />
<tile id="112" type="solid" />
<tile id="113" type="solid" />
<tile id="114" type="solid" />
<tile id="115" type="solid" />
<tile id="116" type="solid" />
<tile id="117" type="solid" />
<tile id="118" type="slope"><objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,0 16,16 0,16" /></object></objectgroup></tile>
<tile id="119" type="solid" />
<tile id="120" type="solid" />
<tile id="121" type="solid" />
<tile id="122" type="solid" />
<tile id="123" type="solid" />
<tile id="124" type="slope"><objectgroup draworder="index"><object id="1" x="0" y="16"><polygon points="0,0 16,-8 16,0" /></object></objectgroup></tile>
<tile id="125" type="slope"><objectgroup draworder="index"><object id="1" x="0" y="8"><polygon points="0,0 16,-8 16,8 0,8" /></object></objectgroup></tile>
<tile id="126" type="solid" />
<tile id="127" type="slope"><objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,0 16,16 0,16" /></object></objectgroup></tile>
<tile id="128" type="solid" />
<tile id="129" type="solid" />
<tile id="130" type="solid" />
<tile id="131" type="solid" />
<tile id="132" type="solid" />
<tile id="133" type="solid" />
<tile id="134" type="solid" />
<tile id="135" type="solid" />
<tile id="136" type="solid" />
<tile id="137" type="solid" />
<tile id="138" type="solid" />
<tile id="139" type="solid" />
<tile id="140" type="solid" />
<tile id="141" type="solid" />
<tile id="142" type="solid" />
<tile id="143" type="solid" />
<tile id="144" type="solid" />
<tile id="145" type="slope"><objectgroup draworder="index"><object id="1" x="0" y="16"><polygon points="0,0 16,-8 16,0" /></object></objectgroup></tile>
<tile id="146" type="slope"><objectgroup draworder="index"><object id="1" x="0" y="8"><polygon points="0,0 16,-8 16,8 0,8" /></object></objectgroup></tile>
<tile id="147" type="solid" />
<tile id="148" type="solid" />
<tile id="149" type="solid" />
<tile id="150" type="slope"><objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,0 16,16 0,16" /></object></objectgroup></tile>
<tile id="151" type="solid" />
<tile id="152" type="solid" />
<tile id="153" type="solid" />
<tile id="154" type="solid" />
<tile id="155" type="solid" />
<tile id="156" type="solid" />
<tile id="157" type="solid" />
<tile id="158" type="solid" />
<tile id="159" type="solid" />
<tile id="160" type="solid" />
<tile id="161" type="solid" />
<tile id="162" type="solid" />
<tile id="163" type="solid" />
<tile id="164" type="solid" />
<tile id="165" type="solid" />
<tile id="166" type="solid" />
<tile id="167" type="solid" />
<tile id="168" type="solid" />
<tile id="169" type="solid" />
<tile id="170" type="slope"><objectgroup draworder="index"><object id="1" x="0" y="0"><polygon points="0,0 16,8 16,16 0,16" /></object></objectgroup></tile>
<tile id="171" type="slope"><objectgroup draworder="index"><object id="1" x="0" y="8"><polygon points="0,0 16,8 0,8" /></object></objectgroup></tile>
<tile id="172" type="solid" />
<tile id="173" type="solid" />
<tile id="174" type="solid" />
<tile id="175" type="solid" />
<tile id="176" type="solid" />
<tile id="177" type="solid" />
<tile id="178" type="solid" />
<tile id="179" type="solid" />
<tile id="180" type="solid" />
<tile id="181" type="solid" />
<tile id="182" type="solid" />
<tile id="183" type="solid" />
<tile id="184" type="solid" />
<tile id="185" type="solid" />
<tile id="186" type="solid" />
<tile id="187" type="solid" />
<tile id="188" type="solid" />
<tile id="189" type="solid" />
<tile id="190" type="solid" />
<tile id="191" type="solid" />
<tile id="192" type="solid" />
<tile id="193" type="solid" />
<tile id="194" type="solid" />
<tile id="195" type="solid" />
<tile id="196" type="solid" />
<tile id="197" type="solid" />
<tile id="198" type="solid" />
<tile id="199" type="solid" />
<tile id="200" type="solid" />
<tile id="201" type="solid" />
<tile id="202" type="solid" />
<tile id="203" type="solid" />
<tile id="204" type="solid" />
<tile id="205" type="solid" />
<tile id="206" type="solid" />
<tile id="207" type="solid" />
<tile id="208" type="solid" />
<tile id="209" type="solid" />
<tile id="210" type="solid" />
<tile id="211" type="solid" />
<tile id="212" type="solid" />
<tile id="213" type="solid" />
<tile id="214" type="solid" />
<tile id="215" type="solid" />
<tile id="216" type="solid" />
<tile id="217" type="solid" />
<tile id="218" type="solid" />
<tile id="219" type="solid" />
<tile id="220" type="solid" />
<tile id="221" type="solid" />
<tile id="222" type="solid" />
<tile id="223" type="solid" />
<tile id="224" type="solid" />
<tile id="225" type="solid" />
<tile id="226" type="solid" />
<tile id="227" type="solid" />
<tile id="228" type="solid" />
<tile id="229" type="solid" />
<tile id="230" type="solid" />
<tile id="231" type="solid" />
<tile id="232" type="solid" />
<tile id="233" type="solid" />
<tile id="234" type="solid" />
<tile id="235" type="solid" />
<tile id="236" type="solid" />
<tile id="237" type="solid" />
<tile id="238" type="solid" />
<tile id="239" type="solid" />
<tile id="240" type="solid" />
<tile id="241" type="solid" />
<tile id="242" type="solid" />
<tile id="243" type="solid" />
<tile id="244" type="solid" />
<tile id="245" type="solid" />
<tile id="246" type="solid" />
<tile id="247"><animation><frame tileid="247" duration="90" /><frame tileid="248" duration="90" /><frame tileid="249" duration="90" /><frame tileid="250" duration="90" /></animation></tile>
<tile id="251"><animation><frame tileid="251" duration="90" /><frame tileid="252" duration="90" /><frame tileid="253" duration="90" /><frame tileid="254" duration="90" /></animation></tile>
<tile id="255"><animation><frame tileid="255" duration="90" /><frame tileid="256" duration="90" /><frame tileid="257" duration="90" /><frame tileid="258" duration="90" /></animation></tile>
<tile id="259"><animation><frame tileid="259" duration="90" /><frame tileid="260" duration="90" /><frame tileid="261" duration="90" /><frame tileid="262" duration="90" /></animation></tile>
<tile id="263"><animation><frame tileid="263" duration="90" /><frame tileid="264" duration="90" /><frame tileid="265" duration="90" /><frame tileid="266" duration="90" /></animation></tile>
<tile id="267"><animation><frame tileid="267" duration="90" /><frame tileid="268" duration="90" /><frame tileid="269" duration="90" /><frame tileid="270" duration="90" /></animation></tile>
<tile id="271"><animation><frame tileid="271" duration="90" /><frame tileid="272" duration="90" /><frame tileid="273" duration="90" /><frame tileid="274" duration="90" /></animation></tile>
<tile id="275"><animation><frame tileid="275" duration="90" /><frame tileid="276" duration="90" /><frame tileid="277" duration="90" /><frame tileid="278" duration="90" /></animation></tile>
<tile id="279"><animation><frame tileid="279" duration="90" /><frame tileid="280" duration="90" /><frame tileid="281" duration="90" /><frame tileid="282" duration="90" /></animation></tile>
<tile id="283"><animation><frame tileid="283" duration="90" /><frame tileid="284" duration="90" /><frame tileid="285" duration="90" /><frame tileid="286" duration="90" /></animation></tile>
<tile id="287"><animation><frame tileid="287" duration="90" /><frame tileid="288" duration="90" /><frame tileid="289" duration="90" /><frame tileid="290" duration="90" /></animation></tile>
<tile id="291"><animation><frame tileid="291" duration="90" /><frame tileid="292" duration="90" /><frame tileid="293" duration="90" /><frame tileid="294" duration="90" /></animation></tile>
<tile id="295"><animation><frame tileid="295" duration="90" /><frame tileid="296" duration="90" /><frame tileid="297" duration="90" /><frame tileid="298" duration="90" /></animation></tile>
<tile id="299"><animation><frame tileid="299" duration="90" /><frame tileid="300" duration="90" /><frame tileid="301" duration="90" /><frame tileid="302" duration="90" /></animation></tile>
<tile id="303"><animation><frame tileid="303" duration="90" /><frame tileid="304" duration="90" /><frame tileid="305" duration="90" /><frame tileid="306" duration="90" /></animation></tile>
<tile id="307"><animation><frame tileid="307" duration="90" /><frame tileid="308" duration="90" /><frame tileid="309" duration="90" /><frame tileid="310" duration="90" /></animation></tile>
<tile id="311"><animation><frame tileid="311" duration="90" /><frame tileid="312" duration="90" /><frame tileid="313" duration="90" /><frame tileid="314" duration="90" /></animation></tile>
<tile id="315"><animation><frame tileid="315" duration="90" /><frame tileid="316" duration="90" /><frame tileid="317" duration="90" /><frame tileid="318" duration="90" /></animation></tile>
<tile id="319"><animation><frame tileid="319" duration="90" /><frame tileid="320" duration="90" /><frame tileid="321" duration="90" /><frame tileid="322" duration="90" /></animation></tile>
</tileset>
