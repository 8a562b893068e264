<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="shore" tilewidth="16" tileheight="16" tilecount="96" columns="12">
 <image source="farm.png" width="192" height="128"/>
 <wangsets>
  <wangset name="Shore" type="corner" tile="-1">
   <wangcolor name="water" color="#3a8db5" tile="-1" probability="1"/>
   <wangtile tileid="48" wangid="0,0,0,0,0,1,0,0"/>
   <wangtile tileid="49" wangid="0,1,0,1,0,0,0,0"/>
   <wangtile tileid="50" wangid="0,0,0,1,0,1,0,1"/>
   <wangtile tileid="51" wangid="0,0,0,1,0,1,0,0"/>
   <wangtile tileid="60" wangid="0,0,0,1,0,0,0,1"/>
   <wangtile tileid="61" wangid="0,1,0,1,0,1,0,0"/>
   <wangtile tileid="62" wangid="0,1,0,1,0,1,0,1"/>
   <wangtile tileid="63" wangid="0,1,0,0,0,1,0,1"/>
   <wangtile tileid="72" wangid="0,1,0,0,0,0,0,0"/>
   <wangtile tileid="73" wangid="0,1,0,0,0,0,0,1"/>
   <wangtile tileid="74" wangid="0,1,0,1,0,0,0,1"/>
   <wangtile tileid="75" wangid="0,0,0,0,0,1,0,1"/>
   <wangtile tileid="85" wangid="0,0,0,1,0,0,0,0"/>
   <wangtile tileid="86" wangid="0,1,0,0,0,1,0,0"/>
   <wangtile tileid="87" wangid="0,0,0,0,0,0,0,1"/>
  </wangset>
 </wangsets>
</tileset>
