<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-facegcn">
    <comment>FaceGCN Studio project</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <icon name="facegcn"/>
    <glob pattern="*.facegcn"/>
  </mime-type>
</mime-info>
