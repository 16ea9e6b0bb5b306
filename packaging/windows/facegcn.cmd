@echo off
rem The command line.
"%~dp0runtime\python.exe" -I -m facegcn_gui %*
