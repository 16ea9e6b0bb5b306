@echo off
rem Open .facegcn files with the application in this folder, for this user.
set key=HKCU\Software\Classes
reg add %key%\.facegcn /ve /d FaceGCN.Project /f
reg add %key%\FaceGCN.Project\DefaultIcon /ve /d "%~dp0facegcn.ico" /f
reg add %key%\FaceGCN.Project\shell\open\command /ve /d "\"%~dp0facegcn-gui.cmd\" \"%%1\"" /f
