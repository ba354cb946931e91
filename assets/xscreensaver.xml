<?xml version="1.0" encoding="UTF-8"?>

<screensaver name="noisedrift" _label="Noisedrift">

  <command arg="--root"/>

  <select id="scene">
    <option id="settings" _label="Scenes from my settings"/>
    <!-- scenes -->
  </select>

  <select id="palette">
    <option id="own" _label="Colours from my settings"/>
    <option id="lagoon" _label="Lagoon" arg-set="--palette lagoon"/>
    <option id="spectrum" _label="Spectrum" arg-set="--palette spectrum"/>
    <option id="orchid" _label="Orchid" arg-set="--palette orchid"/>
    <option id="survey" _label="Survey" arg-set="--palette survey"/>
    <option id="dusk" _label="Dusk" arg-set="--palette dusk"/>
    <option id="fire" _label="Fire" arg-set="--palette fire"/>
    <option id="neon" _label="Neon" arg-set="--palette neon"/>
    <option id="borealis" _label="Borealis" arg-set="--palette borealis"/>
    <option id="glacier" _label="Glacier" arg-set="--palette glacier"/>
    <option id="moss" _label="Moss" arg-set="--palette moss"/>
    <option id="copper" _label="Copper" arg-set="--palette copper"/>
    <option id="sakura" _label="Sakura" arg-set="--palette sakura"/>
    <option id="gold" _label="Gold" arg-set="--palette gold"/>
    <option id="grey" _label="Grey" arg-set="--palette grey"/>
  </select>

  <number id="dwell" type="slider" arg="--dwell %" _label="Time on each scene"
          _low-label="10 seconds" _high-label="30 minutes" low="10" high="1800" default="180"/>

  <number id="fps" type="spinbutton" arg="--fps %" _label="Frames a second" low="1" high="240" default="60"/>

  <number id="black" type="spinbutton" arg="--black-after %" _label="Minutes until black (0: never)"
          low="0" high="600" default="0"/>

  <_description>
Slowly drifting Perlin noise: ink, silk, clouds, embers and more.

For speed, zoom, brightness and scenes of your own, run "noisedrift --settings".
  </_description>
</screensaver>
