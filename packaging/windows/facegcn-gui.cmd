@echo off
start "" "%~dp0runtime\pythonw.exe" -I -m facegcn_gui open %*
