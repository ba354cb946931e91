<?xml version="1.0" encoding="UTF-8"?>
<!-- Plasma's dialogs expect this file. The settings are in noisedrift's own. -->
<kcfg xmlns="http://www.kde.org/standards/kcfg/1.0">
  <kcfgfile name=""/>
  <group name="General"/>
</kcfg>
