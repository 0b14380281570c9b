<?xml version="1.0" encoding="UTF-8" standalone='yes'?>
<?xml-stylesheet type="text/xsl" href="catalogue.xsl"?>
<!DOCTYPE catalogue [
  <!ELEMENT catalogue (part*)>
  <!ATTLIST part id CDATA #REQUIRED>
]>
<!-- Parts in stock -->
<catalogue xmlns:m="urn:example:metric">
  <part id="7" name='3/4" bolt' note="nuts &amp; bolts, &lt;M8&gt;">
    <m:length unit="mm">40</m:length>
    <price>&#8364; 0.20, &#xA3; 0.17, &#x1F529; &#36;</price>
    <text>Say   &quot;hex&quot; or &apos;socket&apos; &lt; &gt; &amp;</text>
    <drawing><![CDATA[ <svg> if (a < b) ]]></drawing>
    <discontinued/>
  </part>
</catalogue>
