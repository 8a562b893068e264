<?xml version='1.0' encoding='UTF-8'?>
<tileset version="1.10" name="terrain" tilewidth="16" tileheight="16" tilecount="1440" columns="32">
<image source="terrain.png" width="512" height="720" />
<tile id="0"><animation><frame tileid="0" duration="180" /><frame tileid="1" duration="180" /><frame tileid="2" duration="180" /><frame tileid="3" duration="180" /></animation></tile>
<tile id="4" type="water"><properties><property name="water" type="bool" value="true" /></properties><animation><frame tileid="4" duration="180" /><frame tileid="5" duration="180" /><frame tileid="6" duration="180" /><frame tileid="7" duration="180" /></animation></tile>
<tile id="8" type="water"><properties><property name="water" type="bool" value="true" /></properties><animation><frame tileid="8" duration="180" /><frame tileid="9" duration="180" /><frame tileid="10" duration="180" /><frame tileid="11" duration="180" /></animation></tile>
<tile id="12"><animation><frame tileid="12" duration="180" /><frame tileid="13" duration="180" /><frame tileid="14" duration="180" /><frame tileid="15" duration="180" /></animation></tile>
<tile id="16" type="water"><properties><property name="water" type="bool" value="true" /></properties><animation><frame tileid="16" duration="180" /><frame tileid="17" duration="180" /><frame tileid="18" duration="180" /><frame tileid="19" duration="180" /></animation></tile>
<tile id="20" type="water"><properties><property name="water" type="bool" value="true" /></properties><animation><frame tileid="20" duration="180" /><frame tileid="21" duration="180" /><frame tileid="22" duration="180" /><frame tileid="23" duration="180" /></animation></tile>
<tile id="24"><animation><frame tileid="24" duration="180" /><frame tileid="25" duration="180" /><frame tileid="26" duration="180" /><frame tileid="27" duration="180" /></animation></tile>
<tile id="28" type="water"><properties><property name="water" type="bool" value="true" /></properties><animation><frame tileid="28" duration="180" /><frame tileid="29" duration="180" /><frame tileid="30" duration="180" /><frame tileid="31" duration="180" /></animation></tile>
<tile id="32" type="water"><properties><property name="water" type="bool" value="true" /></properties><animation><frame tileid="32" duration="180" /><frame tileid="33" duration="180" /><frame tileid="34" duration="180" /><frame tileid="32" duration="180" /></animation></tile>
<tile id="35"><animation><frame tileid="35" duration="180" /><frame tileid="36" duration="180" /><frame tileid="37" duration="180" /><frame tileid="38" duration="180" /></animation></tile>
<tile id="39" type="water"><properties><property name="water" type="bool" value="true" /></properties><animation><frame tileid="39" duration="180" /><frame tileid="40" duration="180" /><frame tileid="41" duration="180" /><frame tileid="42" duration="180" /></animation></tile>
<tile id="43" type="water"><properties><property name="water" type="bool" value="true" /></properties><animation><frame tileid="43" duration="180" /><frame tileid="44" duration="180" /><frame tileid="45" duration="180" /><frame tileid="46" duration="180" /></animation></tile>
<tile id="47" type="water"><properties><property name="water" type="bool" value="true" /></properties><animation><frame tileid="47" duration="180" /><frame tileid="48" duration="180" /><frame tileid="48" duration="180" /><frame tileid="47" duration="180" /></animation></tile>
<tile id="49"><animation><frame tileid="49" duration="180" /><frame tileid="50" duration="180" /><frame tileid="50" duration="180" /><frame tileid="49" duration="180" /></animation></tile>
<tile id="51" type="water"><properties><property name="water" type="bool" value="true" /></properties><animation><frame tileid="51" duration="180" /><frame tileid="52" duration="180" /><frame tileid="53" duration="180" /><frame tileid="54" duration="180" /></animation></tile>
<tile id="55" type="water"><properties><property name="water" type="bool" value="true" /></properties><animation><frame tileid="55" duration="180" /><frame tileid="56" duration="180" /><frame tileid="57" duration="180" /><frame tileid="58" duration="180" /></animation></tile>
<tile id="59"><animation><frame tileid="59" duration="180" /><frame tileid="60" duration="180" /><frame tileid="61" duration="180" /><frame tileid="62" duration="180" /></animation></tile>
<tile id="63" type="water"><properties><property name="water" type="bool" value="true" /></properties><animation><frame tileid="63" duration="180" /><frame tileid="64" duration="180" /><frame tileid="65" duration="180" /><frame tileid="66" duration="180" /></animation></tile>
<tile id="67" type="water"><properties><property name="water" type="bool" value="true" /></properties><animation><frame tileid="67" duration="180" /><frame tileid="68" duration="180" /><frame tileid="69" duration="180" /><frame tileid="70" duration="180" /></animation></tile>
<tile id="71"><animation><frame tileid="71" duration="180" /><frame tileid="72" duration="180" /><frame tileid="73" duration="180" /><frame tileid="74" duration="180" /></animation></tile>
<tile id="75" type="water"><properties><property name="water" type="bool" value="true" /></properties><animation><frame tileid="75" duration="180" /><frame tileid="76" duration="180" /><frame tileid="77" duration="180" /><frame tileid="78" duration="180" /></animation></tile>
<tile id="79"><animation><frame tileid="79" duration="180" /><frame tileid="80" duration="180" /><frame tileid="80" duration="180" /><frame tileid="79" duration="180" /></animation></tile>
<tile id="81" type="water"><properties><property name="water" type="bool" value="true" /></properties><animation><frame tileid="81" duration="180" /><frame tileid="82" duration="180" /><frame tileid="82" duration="180" /><frame tileid="81" duration="180" /></animation></tile>
<tile id="83"><animation><frame tileid="83" duration="180" /><frame tileid="84" duration="180" /><frame tileid="85" duration="180" /><frame tileid="86" duration="180" /></animation></tile>
<tile id="87"><animation><frame tileid="87" duration="180" /><frame tileid="88" duration="180" /><frame tileid="89" duration="180" /><frame tileid="90" duration="180" /></animation></tile>
<tile id="91"><animation><frame tileid="91" duration="180" /><frame tileid="92" duration="180" /><frame tileid="93" duration="180" /><frame tileid="94" duration="180" /></animation></tile>
<tile id="95"><animation><frame tileid="95" duration="180" /><frame tileid="96" duration="180" /><frame tileid="97" duration="180" /><frame tileid="98" duration="180" /></animation></tile>
<tile id="99"><animation><frame tileid="99" duration="180" /><frame tileid="100" duration="180" /><frame tileid="101" duration="180" /><frame tileid="102" duration="180" /></animation></tile>
<tile id="103"><animation><frame tileid="103" duration="180" /><frame tileid="104" duration="180" /><frame tileid="105" duration="180" /><frame tileid="103" duration="180" /></animation></tile>
<tile id="106" type="water"><properties><property name="water" type="bool" value="true" /></properties><animation><frame tileid="106" duration="180" /><frame tileid="107" duration="180" /><frame tileid="108" duration="180" /><frame tileid="109" duration="180" /></animation></tile>
<tile id="110"><animation><frame tileid="110" duration="180" /><frame tileid="111" duration="180" /><frame tileid="112" duration="180" /><frame tileid="113" duration="180" /></animation></tile>
<tile id="114"><animation><frame tileid="114" duration="180" /><frame tileid="115" duration="180" /><frame tileid="116" duration="180" /><frame tileid="117" duration="180" /></animation></tile>
<tile id="118"><animation><frame tileid="118" duration="180" /><frame tileid="119" duration="180" /><frame tileid="120" duration="180" /><frame tileid="121" duration="180" /></animation></tile>
<tile id="122"><animation><frame tileid="122" duration="180" /><frame tileid="123" duration="180" /><frame tileid="124" duration="180" /><frame tileid="125" duration="180" /></animation></tile>
<tile id="126" type="water"><properties><property name="water" type="bool" value="true" /></properties><animation><frame tileid="126" duration="180" /><frame tileid="127" duration="180" /><frame tileid="128" duration="180" /><frame tileid="129" duration="180" /></animation></tile>
<tile id="139" type="solid" />
<tile id="140" type="solid" />
<tile id="141" type="solid" />
<tile id="151" type="solid" />
<tile id="152" type="solid" />
<tile id="163" type="solid" />
<tile id="164" type="solid" />
<tile id="165" type="solid" />
<tile id="175" type="solid" />
<tile id="176" type="solid" />
<tile id="186" type="solid" />
<tile id="188" type="path" />
<tile id="194" type="solid" />
<tile id="195" type="solid" />
<tile id="197" type="path" />
<tile id="198" type="path" />
<tile id="204" type="solid" />
<tile id="205" type="solid" />
<tile id="206" type="solid" />
<tile id="208" type="path" />
<tile id="209" type="path" />
<tile id="210" type="path" />
<tile id="218" type="solid" />
<tile id="219" type="solid" />
<tile id="222" type="path" />
<tile id="223" type="path" />
<tile id="229" type="solid" />
<tile id="230" type="solid" />
<tile id="234" type="path" />
<tile id="240" type="solid"><animation><frame tileid="240" duration="180" /><frame tileid="241" duration="180" /><frame tileid="242" duration="180" /><frame tileid="243" duration="180" /></animation></tile>
<tile id="244" type="solid"><animation><frame tileid="244" duration="180" /><frame tileid="245" duration="180" /><frame tileid="246" duration="180" /><frame tileid="247" duration="180" /></animation></tile>
<tile id="248" type="solid"><animation><frame tileid="248" duration="180" /><frame tileid="249" duration="180" /><frame tileid="250" duration="180" /><frame tileid="248" duration="180" /></animation></tile>
<tile id="251" type="solid" />
<tile id="252" type="solid" />
<tile id="253" type="solid" />
<tile id="257" type="path" />
<tile id="258" type="path" />
<tile id="261" type="solid" />
<tile id="262" type="solid" />
<tile id="263" type="solid" />
<tile id="264" type="solid" />
<tile id="265" type="solid" />
<tile id="266" type="solid"><animation><frame tileid="266" duration="180" /><frame tileid="267" duration="180" /><frame tileid="268" duration="180" /><frame tileid="269" duration="180" /></animation></tile>
<tile id="270" type="solid"><animation><frame tileid="270" duration="180" /><frame tileid="271" duration="180" /><frame tileid="272" duration="180" /><frame tileid="273" duration="180" /></animation></tile>
<tile id="274" type="solid"><animation><frame tileid="274" duration="180" /><frame tileid="275" duration="180" /><frame tileid="276" duration="180" /><frame tileid="277" duration="180" /></animation></tile>
<tile id="278" type="solid" />
<tile id="279" type="solid" />
<tile id="280" type="solid" />
<tile id="281" type="solid" />
<tile id="282" type="solid" />
<tile id="283" type="solid" />
<tile id="284" type="solid" />
<tile id="285" type="solid" />
<tile id="286" type="solid" />
<tile id="287" type="solid" />
<tile id="288" type="solid" />
<tile id="289" type="solid" />
<tile id="290" type="solid" />
<tile id="291" type="solid" />
<tile id="293" type="solid" />
<tile id="294" type="solid" />
<tile id="295" type="path" />
<tile id="296" type="solid" />
<tile id="297" type="solid" />
<tile id="298" type="solid" />
<tile id="299" type="solid" />
<tile id="300" type="solid" />
<tile id="301" type="solid" />
<tile id="302" type="solid" />
<tile id="303" type="solid"><animation><frame tileid="303" duration="180" /><frame tileid="304" duration="180" /><frame tileid="305" duration="180" /><frame tileid="306" duration="180" /></animation></tile>
<tile id="307" type="solid"><animation><frame tileid="307" duration="180" /><frame tileid="308" duration="180" /><frame tileid="309" duration="180" /><frame tileid="310" duration="180" /></animation></tile>
<tile id="311" type="solid"><animation><frame tileid="311" duration="180" /><frame tileid="312" duration="180" /><frame tileid="313" duration="180" /><frame tileid="314" duration="180" /></animation></tile>
<tile id="315" type="solid" />
<tile id="316" type="solid" />
<tile id="317" type="solid" />
<tile id="318" type="solid" />
<tile id="319" type="solid" />
<tile id="320" type="solid" />
<tile id="321" type="solid" />
<tile id="322" type="solid" />
<tile id="323" type="solid" />
<tile id="324" type="solid" />
<tile id="325" type="solid" />
<tile id="326" type="solid" />
<tile id="327" type="solid" />
<tile id="328" type="solid" />
<tile id="329" type="solid" />
<tile id="330" type="solid" />
<tile id="331" type="solid" />
<tile id="332" type="solid" />
<tile id="335" type="solid" />
<tile id="336" type="solid" />
<tile id="337" type="solid" />
<tile id="338" type="solid" />
<tile id="339" type="solid" />
<tile id="340" type="solid" />
<tile id="341" type="solid" />
<tile id="342" type="solid" />
<tile id="343" type="solid" />
<tile id="344" type="solid" />
<tile id="345" type="solid" />
<tile id="349" type="solid" />
<tile id="350" type="solid" />
<tile id="351" type="solid" />
<tile id="352" type="solid" />
<tile id="353" type="solid" />
<tile id="354" type="solid" />
<tile id="355" type="solid" />
<tile id="356" type="solid" />
<tile id="357" type="path" />
<tile id="358" type="solid" />
<tile id="359" type="solid" />
<tile id="360" type="solid" />
<tile id="361" type="solid" />
<tile id="362" type="solid" />
<tile id="363" type="solid"><animation><frame tileid="363" duration="180" /><frame tileid="364" duration="180" /><frame tileid="363" duration="180" /><frame tileid="363" duration="180" /></animation></tile>
<tile id="365" type="solid"><animation><frame tileid="365" duration="180" /><frame tileid="366" duration="180" /><frame tileid="367" duration="180" /><frame tileid="368" duration="180" /></animation></tile>
<tile id="369" type="solid"><animation><frame tileid="369" duration="180" /><frame tileid="370" duration="180" /><frame tileid="371" duration="180" /><frame tileid="372" duration="180" /></animation></tile>
<tile id="373" type="solid"><animation><frame tileid="373" duration="180" /><frame tileid="374" duration="180" /><frame tileid="375" duration="180" /><frame tileid="376" duration="180" /></animation></tile>
<tile id="377" type="solid"><animation><frame tileid="377" duration="180" /><frame tileid="378" duration="180" /><frame tileid="379" duration="180" /><frame tileid="380" duration="180" /></animation></tile>
<tile id="381" type="solid"><animation><frame tileid="381" duration="180" /><frame tileid="382" duration="180" /><frame tileid="383" duration="180" /><frame tileid="383" duration="180" /></animation></tile>
<tile id="387" type="path" />
<tile id="389" type="solid" />
<tile id="390" type="solid" />
<tile id="391" type="solid" />
<tile id="392" type="solid" />
<tile id="394" type="path" />
<tile id="396" type="solid" />
<tile id="397" type="solid" />
<tile id="398" type="solid" />
<tile id="399" type="solid" />
<tile id="400" type="solid" />
<tile id="401" type="solid" />
<tile id="402" type="solid" />
<tile id="403" type="solid" />
<tile id="404" type="solid" />
<tile id="405" type="solid" />
<tile id="406" type="solid" />
<tile id="407" type="solid" />
<tile id="408" type="solid" />
<tile id="409" type="solid" />
<tile id="410" type="solid" />
<tile id="411" type="solid" />
<tile id="412" type="solid" />
<tile id="413" type="solid" />
<tile id="414" type="solid" />
<tile id="415" type="path" />
<tile id="416" type="solid" />
<tile id="417" type="solid" />
<tile id="418" type="solid" />
<tile id="419" type="solid" />
<tile id="421"><animation><frame tileid="421" duration="180" /><frame tileid="422" duration="180" /><frame tileid="421" duration="180" /><frame tileid="421" duration="180" /></animation></tile>
<tile id="423"><animation><frame tileid="423" duration="180" /><frame tileid="424" duration="180" /><frame tileid="425" duration="180" /><frame tileid="426" duration="180" /></animation></tile>
<tile id="427"><animation><frame tileid="427" duration="180" /><frame tileid="428" duration="180" /><frame tileid="429" duration="180" /><frame tileid="430" duration="180" /></animation></tile>
<tile id="431"><animation><frame tileid="431" duration="180" /><frame tileid="432" duration="180" /><frame tileid="433" duration="180" /><frame tileid="434" duration="180" /></animation></tile>
<tile id="435"><animation><frame tileid="435" duration="180" /><frame tileid="436" duration="180" /><frame tileid="437" duration="180" /><frame tileid="438" duration="180" /></animation></tile>
<tile id="439"><animation><frame tileid="439" duration="180" /><frame tileid="440" duration="180" /><frame tileid="441" duration="180" /><frame tileid="441" duration="180" /></animation></tile>
<tile id="444" type="path" />
<tile id="447" type="path" />
<tile id="449" type="solid" />
<tile id="450" type="solid" />
<tile id="451" type="solid" />
<tile id="452" type="solid" />
<tile id="453" type="solid" />
<tile id="454" type="solid" />
<tile id="455" type="solid" />
<tile id="456" type="solid" />
<tile id="457" type="solid" />
<tile id="458" type="solid" />
<tile id="459" type="solid" />
<tile id="460" type="solid" />
<tile id="461" type="solid" />
<tile id="462" type="solid" />
<tile id="463" type="solid" />
<tile id="465" type="path" />
<tile id="466" type="path" />
<tile id="478" type="path" />
<tile id="482" type="path" />
<tile id="484" type="solid" />
<tile id="485" type="solid" />
<tile id="486" type="solid" />
<tile id="487" type="solid" />
<tile id="488" type="solid" />
<tile id="489" type="solid" />
<tile id="490" type="solid" />
<tile id="491" type="solid" />
<tile id="492" type="solid" />
<tile id="493" type="solid" />
<tile id="500" type="path" />
<tile id="501" type="path" />
<tile id="507" type="path" />
<tile id="511" type="path" />
<tile id="512" type="path" />
<tile id="513" type="path" />
<tile id="514" type="path" />
<tile id="517" type="path" />
<tile id="520" type="path" />
<tile id="522" type="solid" />
<tile id="523" type="solid" />
<tile id="524" type="solid" />
<tile id="525" type="solid" />
<tile id="526" type="solid" />
<tile id="537" type="path" />
<tile id="538" type="path" />
<tile id="542" type="path" />
<tile id="543" type="path" />
<tile id="544" type="path" />
<tile id="545" type="path" />
<tile id="546" type="path" />
<tile id="547" type="path" />
<tile id="548" type="path" />
<tile id="549" type="path" />
<tile id="550" type="path" />
<tile id="551" type="path" />
<tile id="552" type="path" />
<tile id="553" type="path" />
<tile id="554" type="path" />
<tile id="555" type="path" />
<tile id="556" type="path" />
<tile id="557" type="path" />
<tile id="558" type="path" />
<tile id="559" type="path" />
<tile id="560" type="path" />
<tile id="561" type="path" />
<tile id="562" type="path" />
<tile id="563" type="path" />
<tile id="564" type="path" />
<tile id="567" type="path" />
<tile id="568" type="path" />
<tile id="572" type="path" />
<tile id="573" type="path" />
<tile id="574" type="path" />
<tile id="575" type="path" />
<tile id="576" type="path" />
<tile id="577" type="path" />
<tile id="578" type="path" />
<tile id="579" type="path" />
<tile id="580" type="path" />
<tile id="581" type="path" />
<tile id="582" type="path" />
<tile id="583" type="path" />
<tile id="584" type="path" />
<tile id="585" type="path" />
<tile id="586" type="path" />
<tile id="587" type="path" />
<tile id="588" type="path" />
<tile id="589" type="path" />
<tile id="590" type="path" />
<tile id="591" type="path" />
<tile id="592" type="path" />
<tile id="593" type="path" />
<tile id="594" type="path" />
<tile id="595" type="path" />
<tile id="596" type="path" />
<tile id="597" type="path" />
<tile id="598" type="path" />
<tile id="599" type="path" />
<tile id="600" type="path" />
<tile id="601" type="path" />
<tile id="602" type="path" />
<tile id="603" type="path" />
<tile id="604" type="path" />
<tile id="609" type="path" />
<tile id="610" type="path" />
<tile id="612" type="path" />
<tile id="613" type="path" />
<tile id="615" type="path" />
<tile id="616" type="path" />
<tile id="617" type="path" />
<tile id="618" type="path" />
<tile id="619" type="path" />
<tile id="620" type="path" />
<tile id="633" type="path" />
<tile id="634" type="path" />
<tile id="635" type="path" />
<tile id="636" type="path" />
<tile id="641" type="path" />
<tile id="642" type="path" />
<tile id="643" type="path" />
<tile id="644" type="path" />
<tile id="645" type="path" />
<tile id="649" type="path" />
<tile id="650" type="path" />
<tile id="651" type="path" />
<tile id="652" type="path" />
<tile id="654" type="path" />
<tile id="655" type="path" />
<tile id="656" type="path" />
<tile id="657" type="path" />
<tile id="658" type="path" />
<tile id="662" type="path" />
<tile id="663" type="path" />
<tile id="673" type="path" />
<tile id="674" type="path" />
<tile id="675" type="path" />
<tile id="676" type="path" />
<tile id="682" type="path" />
<tile id="683" type="path" />
<tile id="684" type="path" />
<tile id="685" type="path" />
<tile id="686" type="path" />
<tile id="691" type="path" />
<tile id="692" type="path" />
<tile id="698" type="path" />
<tile id="702" type="path" />
<tile id="708" type="path" />
<tile id="717" type="path" />
<tile id="718" type="path" />
<tile id="724" type="path" />
<tile id="725" type="path" />
<tile id="727" type="path" />
<tile id="738" type="path" />
<tile id="739" type="path" />
<tile id="745" type="path" />
<tile id="748" type="path" />
<tile id="751" type="path" />
<tile id="761" type="path" />
<tile id="762" type="path" />
<tile id="769" type="path" />
<tile id="770" type="path" />
<tile id="771" type="path" />
<tile id="772" type="path" />
<tile id="773" type="path" />
<tile id="774" type="path" />
<tile id="775" type="path" />
<tile id="778" type="path" />
<tile id="787" type="path" />
<tile id="790" type="path" />
<tile id="798" type="path" />
<tile id="799" type="path" />
<tile id="803" type="path" />
<tile id="804" type="path" />
<tile id="805" type="path" />
<tile id="806" type="path" />
<tile id="807" type="path" />
<tile id="814" type="path" />
<tile id="820" type="path" />
<tile id="821" type="path" />
<tile id="823" type="path" />
<tile id="833" type="path" />
<tile id="834" type="path" />
<tile id="835" type="path" />
<tile id="836" type="path" />
<tile id="837" type="path" />
<tile id="838" type="path" />
<tile id="839" type="path" />
<tile id="840" type="path" />
<tile id="841" type="path" />
<tile id="844" type="path" />
<tile id="845" type="path" />
<tile id="849" type="path" />
<tile id="850" type="path" />
<tile id="851" type="path" />
<tile id="860" type="path" />
<tile id="866" type="path" />
<tile id="867" type="path" />
<tile id="868" type="path" />
<tile id="869" type="path" />
<tile id="876" type="path" />
<tile id="877" type="path" />
<tile id="884" type="path" />
<tile id="885" type="path" />
<tile id="891" type="path" />
<tile id="892" type="path" />
<tile id="905" type="solid" />
<tile id="906" type="solid" />
<tile id="907" type="solid" />
<tile id="908" type="solid" />
<tile id="909" type="solid" />
<tile id="910" type="solid" />
<tile id="911" type="solid" />
<tile id="912" type="solid" />
<tile id="913" type="solid" />
<tile id="922" type="solid" />
<tile id="923" type="solid" />
<tile id="924" type="solid"><animation><frame tileid="924" duration="180" /><frame tileid="925" duration="180" /><frame tileid="926" duration="180" /><frame tileid="927" duration="180" /></animation></tile>
<tile id="928" type="solid"><animation><frame tileid="928" duration="180" /><frame tileid="929" duration="180" /><frame tileid="930" duration="180" /><frame tileid="931" duration="180" /></animation></tile>
<tile id="932" type="solid"><animation><frame tileid="932" duration="180" /><frame tileid="933" duration="180" /><frame tileid="934" duration="180" /><frame tileid="935" duration="180" /></animation></tile>
<tile id="936" type="solid" />
<tile id="937" type="solid" />
<tile id="938" type="solid" />
<tile id="939" type="solid" />
<tile id="940" type="solid" />
<tile id="941" type="solid" />
<tile id="942" type="solid" />
<tile id="943" type="solid" />
<tile id="944" type="solid" />
<tile id="945" type="solid" />
<tile id="946" type="solid" />
<tile id="947" type="solid" />
<tile id="948" type="solid" />
<tile id="949" type="solid" />
<tile id="950" type="solid" />
<tile id="951" type="solid" />
<tile id="952" type="solid" />
<tile id="953" type="solid" />
<tile id="954" type="solid" />
<tile id="955" type="solid" />
<tile id="956" type="solid" />
<tile id="957" type="solid" />
<tile id="958" type="solid" />
<tile id="961" type="solid" />
<tile id="962" type="solid" />
<tile id="963" type="solid" />
<tile id="964" type="solid" />
<tile id="965" type="solid" />
<tile id="966" type="solid" />
<tile id="967" type="solid" />
<tile id="968" type="solid" />
<tile id="969" type="solid" />
<tile id="970" type="solid"><animation><frame tileid="970" duration="180" /><frame tileid="971" duration="180" /><frame tileid="972" duration="180" /><frame tileid="973" duration="180" /></animation></tile>
<tile id="974" type="solid"><animation><frame tileid="974" duration="180" /><frame tileid="975" duration="180" /><frame tileid="976" duration="180" /><frame tileid="977" duration="180" /></animation></tile>
<tile id="978" type="solid"><animation><frame tileid="978" duration="180" /><frame tileid="979" duration="180" /><frame tileid="980" duration="180" /><frame tileid="981" duration="180" /></animation></tile>
<tile id="982" type="solid" />
<tile id="983" type="solid" />
<tile id="984" type="solid" />
<tile id="985" type="solid" />
<tile id="986" type="solid" />
<tile id="987" type="solid" />
<tile id="988" type="solid" />
<tile id="989" type="solid" />
<tile id="990" type="solid" />
<tile id="991" type="solid" />
<tile id="992" type="solid" />
<tile id="993" type="solid" />
<tile id="994" type="solid" />
<tile id="995" type="solid" />
<tile id="996" type="solid" />
<tile id="997" type="solid" />
<tile id="998" type="solid" />
<tile id="999" type="solid" />
<tile id="1000" type="solid" />
<tile id="1001" type="solid" />
<tile id="1002" type="solid" />
<tile id="1003" type="solid" />
<tile id="1004" type="solid" />
<tile id="1005" type="solid" />
<tile id="1006" type="solid" />
<tile id="1007" type="solid" />
<tile id="1008" type="solid" />
<tile id="1009" type="solid" />
<tile id="1010" type="solid" />
<tile id="1016" type="solid" />
<tile id="1022" type="solid" />
<tile id="1023" type="solid" />
<tile id="1024" type="solid" />
<tile id="1025" type="solid" />
<tile id="1026" type="solid" />
<tile id="1027" type="solid" />
<tile id="1028" type="solid" />
<tile id="1029" type="solid" />
<tile id="1030" type="solid" />
<tile id="1031" type="solid" />
<tile id="1032" type="solid"><animation><frame tileid="1032" duration="180" /><frame tileid="1033" duration="180" /><frame tileid="1034" duration="180" /><frame tileid="1035" duration="180" /></animation></tile>
<tile id="1036" type="solid"><animation><frame tileid="1036" duration="180" /><frame tileid="1037" duration="180" /><frame tileid="1038" duration="180" /><frame tileid="1039" duration="180" /></animation></tile>
<tile id="1040" type="solid"><animation><frame tileid="1040" duration="180" /><frame tileid="1041" duration="180" /><frame tileid="1042" duration="180" /><frame tileid="1043" duration="180" /></animation></tile>
<tile id="1044" type="solid"><animation><frame tileid="1044" duration="180" /><frame tileid="1045" duration="180" /><frame tileid="1046" duration="180" /><frame tileid="1047" duration="180" /></animation></tile>
<tile id="1048" type="solid" />
<tile id="1049" type="solid" />
<tile id="1050" type="solid"><animation><frame tileid="1050" duration="180" /><frame tileid="1051" duration="180" /><frame tileid="1052" duration="180" /><frame tileid="1053" duration="180" /></animation></tile>
<tile id="1054" type="solid" />
<tile id="1055" type="solid" />
<tile id="1056" type="solid" />
<tile id="1057" type="solid" />
<tile id="1058" type="solid" />
<tile id="1059" type="sand" />
<tile id="1060" type="sand" />
<tile id="1061" type="sand" />
<tile id="1062" type="sand" />
<tile id="1063" type="sand" />
<tile id="1064" type="sand" />
<tile id="1065" type="sand" />
<tile id="1066" type="sand" />
<tile id="1067" type="solid" />
<tile id="1068" type="solid" />
<tile id="1069" type="solid" />
<tile id="1070" type="solid" />
<tile id="1071" type="solid" />
<tile id="1072" type="solid" />
<tile id="1073" type="solid" />
<tile id="1074" type="solid" />
<tile id="1075" type="solid" />
<tile id="1076" type="solid" />
<tile id="1077" type="solid" />
<tile id="1078" type="solid" />
<tile id="1079" type="solid" />
<tile id="1080" type="solid" />
<tile id="1081" type="solid" />
<tile id="1082" type="solid" />
<tile id="1083" type="solid" />
<tile id="1086" type="solid" />
<tile id="1087" type="solid" />
<tile id="1088" type="solid" />
<tile id="1089" type="solid" />
<tile id="1090" type="solid" />
<tile id="1091" type="solid" />
<tile id="1092" type="solid" />
<tile id="1093" type="solid" />
<tile id="1094" type="solid" />
<tile id="1095" type="solid" />
<tile id="1096" type="solid" />
<tile id="1097" type="solid" />
<tile id="1098" type="solid" />
<tile id="1099" type="solid" />
<tile id="1100" type="solid" />
<tile id="1101" type="solid" />
<tile id="1102" type="solid" />
<tile id="1103" type="solid" />
<tile id="1104" type="solid" />
<tile id="1105" type="solid" />
<tile id="1106" type="solid" />
<tile id="1107" type="solid" />
<tile id="1108"><animation><frame tileid="1108" duration="180" /><frame tileid="1109" duration="180" /><frame tileid="1108" duration="180" /><frame tileid="1108" duration="180" /></animation></tile>
<tile id="1110"><animation><frame tileid="1110" duration="180" /><frame tileid="1111" duration="180" /><frame tileid="1112" duration="180" /><frame tileid="1113" duration="180" /></animation></tile>
<tile id="1114"><animation><frame tileid="1114" duration="180" /><frame tileid="1115" duration="180" /><frame tileid="1116" duration="180" /><frame tileid="1117" duration="180" /></animation></tile>
<tile id="1118"><animation><frame tileid="1118" duration="180" /><frame tileid="1119" duration="180" /><frame tileid="1120" duration="180" /><frame tileid="1121" duration="180" /></animation></tile>
<tile id="1122"><animation><frame tileid="1122" duration="180" /><frame tileid="1123" duration="180" /><frame tileid="1124" duration="180" /><frame tileid="1125" duration="180" /></animation></tile>
<tile id="1126"><animation><frame tileid="1126" duration="180" /><frame tileid="1127" duration="180" /><frame tileid="1128" duration="180" /><frame tileid="1128" duration="180" /></animation></tile>
<tile id="1130"><animation><frame tileid="1130" duration="180" /><frame tileid="1131" duration="180" /><frame tileid="1132" duration="180" /><frame tileid="1133" duration="180" /></animation></tile>
<tile id="1134" type="sand"><animation><frame tileid="1134" duration="180" /><frame tileid="1135" duration="180" /><frame tileid="1136" duration="180" /><frame tileid="1137" duration="180" /></animation></tile>
<tile id="1138" type="sand" />
<tile id="1139" type="sand" />
<tile id="1140" type="sand" />
<tile id="1141" type="solid" />
<tile id="1142" type="solid" />
<tile id="1143" type="solid" />
<tile id="1144" type="solid" />
<tile id="1145" type="solid" />
<tile id="1146" type="solid" />
<tile id="1147" type="solid" />
<tile id="1148" type="solid" />
<tile id="1149" type="solid" />
<tile id="1150" type="solid" />
<tile id="1151" type="solid" />
<tile id="1152" type="solid" />
<tile id="1153" type="solid" />
<tile id="1154" type="solid" />
<tile id="1155" type="solid" />
<tile id="1156" type="solid" />
<tile id="1157" type="solid" />
<tile id="1158" type="solid" />
<tile id="1159" type="solid" />
<tile id="1160" type="solid" />
<tile id="1161" type="solid" />
<tile id="1162" type="solid" />
<tile id="1163" type="solid" />
<tile id="1164" type="solid" />
<tile id="1165" type="solid" />
<tile id="1166" type="solid" />
<tile id="1167" type="solid" />
<tile id="1169" type="solid" />
<tile id="1170" type="solid" />
<tile id="1174"><animation><frame tileid="1174" duration="180" /><frame tileid="1175" duration="180" /><frame tileid="1174" duration="180" /><frame tileid="1174" duration="180" /></animation></tile>
<tile id="1176"><animation><frame tileid="1176" duration="180" /><frame tileid="1177" duration="180" /><frame tileid="1178" duration="180" /><frame tileid="1178" duration="180" /></animation></tile>
<tile id="1179"><animation><frame tileid="1179" duration="180" /><frame tileid="1180" duration="180" /><frame tileid="1181" duration="180" /><frame tileid="1181" duration="180" /></animation></tile>
<tile id="1182"><animation><frame tileid="1182" duration="180" /><frame tileid="1183" duration="180" /><frame tileid="1182" duration="180" /><frame tileid="1182" duration="180" /></animation></tile>
<tile id="1187"><animation><frame tileid="1187" duration="180" /><frame tileid="1188" duration="180" /><frame tileid="1189" duration="180" /><frame tileid="1190" duration="180" /></animation></tile>
<tile id="1191" type="sand"><animation><frame tileid="1191" duration="180" /><frame tileid="1192" duration="180" /><frame tileid="1193" duration="180" /><frame tileid="1194" duration="180" /></animation></tile>
<tile id="1195" type="sand" />
<tile id="1196" type="sand" />
<tile id="1197" type="sand" />
<tile id="1198" type="sand" />
<tile id="1199" type="sand"><animation><frame tileid="1199" duration="180" /><frame tileid="1200" duration="180" /><frame tileid="1201" duration="180" /><frame tileid="1201" duration="180" /></animation></tile>
<tile id="1202" type="solid"><animation><frame tileid="1202" duration="180" /><frame tileid="1203" duration="180" /><frame tileid="1204" duration="180" /><frame tileid="1205" duration="180" /></animation></tile>
<tile id="1207" type="solid" />
<tile id="1209" type="solid" />
<tile id="1210" type="solid" />
<tile id="1211" type="solid" />
<tile id="1212" type="solid" />
<tile id="1213" type="solid" />
<tile id="1214" type="solid" />
<tile id="1215" type="solid" />
<tile id="1216" type="solid" />
<tile id="1217" type="solid" />
<tile id="1218" type="solid" />
<tile id="1219" type="solid" />
<tile id="1220" type="solid" />
<tile id="1221" type="solid" />
<tile id="1222" type="solid" />
<tile id="1223" type="solid" />
<tile id="1224" type="solid" />
<tile id="1225" type="solid" />
<tile id="1226" type="solid" />
<tile id="1227" type="solid" />
<tile id="1239"><animation><frame tileid="1239" duration="180" /><frame tileid="1240" duration="180" /><frame tileid="1241" duration="180" /><frame tileid="1242" duration="180" /></animation></tile>
<tile id="1243"><animation><frame tileid="1243" duration="180" /><frame tileid="1244" duration="180" /><frame tileid="1245" duration="180" /><frame tileid="1246" duration="180" /></animation></tile>
<tile id="1247"><animation><frame tileid="1247" duration="180" /><frame tileid="1248" duration="180" /><frame tileid="1249" duration="180" /><frame tileid="1250" duration="180" /></animation></tile>
<tile id="1251" type="sand"><animation><frame tileid="1251" duration="180" /><frame tileid="1252" duration="180" /><frame tileid="1253" duration="180" /><frame tileid="1254" duration="180" /></animation></tile>
<tile id="1255" type="sand"><animation><frame tileid="1255" duration="180" /><frame tileid="1256" duration="180" /><frame tileid="1257" duration="180" /><frame tileid="1258" duration="180" /></animation></tile>
<tile id="1259" type="sand"><animation><frame tileid="1259" duration="180" /><frame tileid="1260" duration="180" /><frame tileid="1261" duration="180" /><frame tileid="1262" duration="180" /></animation></tile>
<tile id="1263" type="sand"><animation><frame tileid="1263" duration="180" /><frame tileid="1264" duration="180" /><frame tileid="1265" duration="180" /><frame tileid="1266" duration="180" /></animation></tile>
<tile id="1267" type="sand"><animation><frame tileid="1267" duration="180" /><frame tileid="1268" duration="180" /><frame tileid="1269" duration="180" /><frame tileid="1270" duration="180" /></animation></tile>
<tile id="1271" type="sand"><animation><frame tileid="1271" duration="180" /><frame tileid="1272" duration="180" /><frame tileid="1273" duration="180" /><frame tileid="1274" duration="180" /></animation></tile>
<tile id="1275" type="sand"><animation><frame tileid="1275" duration="180" /><frame tileid="1276" duration="180" /><frame tileid="1277" duration="180" /><frame tileid="1278" duration="180" /></animation></tile>
<tile id="1279" type="sand"><animation><frame tileid="1279" duration="180" /><frame tileid="1280" duration="180" /><frame tileid="1280" duration="180" /><frame tileid="1280" duration="180" /></animation></tile>
<tile id="1281" type="path" />
<tile id="1282" type="path" />
<tile id="1283" type="sand" />
<tile id="1284" type="sand"><animation><frame tileid="1284" duration="180" /><frame tileid="1285" duration="180" /><frame tileid="1286" duration="180" /><frame tileid="1286" duration="180" /></animation></tile>
<tile id="1287" type="sand"><animation><frame tileid="1287" duration="180" /><frame tileid="1288" duration="180" /><frame tileid="1289" duration="180" /><frame tileid="1290" duration="180" /></animation></tile>
<tile id="1291" type="sand"><animation><frame tileid="1291" duration="180" /><frame tileid="1292" duration="180" /><frame tileid="1293" duration="180" /><frame tileid="1294" duration="180" /></animation></tile>
<tile id="1295"><animation><frame tileid="1295" duration="180" /><frame tileid="1296" duration="180" /><frame tileid="1297" duration="180" /><frame tileid="1298" duration="180" /></animation></tile>
<tile id="1299"><animation><frame tileid="1299" duration="180" /><frame tileid="1300" duration="180" /><frame tileid="1301" duration="180" /><frame tileid="1302" duration="180" /></animation></tile>
<tile id="1303"><animation><frame tileid="1303" duration="180" /><frame tileid="1304" duration="180" /><frame tileid="1305" duration="180" /><frame tileid="1306" duration="180" /></animation></tile>
<tile id="1307" type="sand"><animation><frame tileid="1307" duration="180" /><frame tileid="1308" duration="180" /><frame tileid="1309" duration="180" /><frame tileid="1310" duration="180" /></animation></tile>
<tile id="1311"><animation><frame tileid="1311" duration="180" /><frame tileid="1312" duration="180" /><frame tileid="1313" duration="180" /><frame tileid="1314" duration="180" /></animation></tile>
<tile id="1315"><animation><frame tileid="1315" duration="180" /><frame tileid="1316" duration="180" /><frame tileid="1317" duration="180" /><frame tileid="1318" duration="180" /></animation></tile>
<tile id="1319"><animation><frame tileid="1319" duration="180" /><frame tileid="1319" duration="180" /><frame tileid="1320" duration="180" /><frame tileid="1319" duration="180" /></animation></tile>
<tile id="1327" type="solid" />
<tile id="1328" type="solid" />
<tile id="1329" type="solid" />
<tile id="1332" type="solid" />
<tile id="1351"><animation><frame tileid="1351" duration="180" /><frame tileid="1351" duration="180" /><frame tileid="1352" duration="180" /><frame tileid="1351" duration="180" /></animation></tile>
<tile id="1357"><animation><frame tileid="1357" duration="180" /><frame tileid="1357" duration="180" /><frame tileid="1358" duration="180" /><frame tileid="1359" duration="180" /></animation></tile>
<tile id="1360"><animation><frame tileid="1360" duration="180" /><frame tileid="1361" duration="180" /><frame tileid="1362" duration="180" /><frame tileid="1363" duration="180" /></animation></tile>
<tile id="1364" type="path" />
<tile id="1365"><animation><frame tileid="1365" duration="180" /><frame tileid="1366" duration="180" /><frame tileid="1367" duration="180" /><frame tileid="1368" duration="180" /></animation></tile>
<tile id="1369"><animation><frame tileid="1369" duration="180" /><frame tileid="1370" duration="180" /><frame tileid="1371" duration="180" /><frame tileid="1372" duration="180" /></animation></tile>
<tile id="1373"><animation><frame tileid="1373" duration="180" /><frame tileid="1373" duration="180" /><frame tileid="1374" duration="180" /><frame tileid="1373" duration="180" /></animation></tile>
</tileset>
