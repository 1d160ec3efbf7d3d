; Installs Drover for one user, with no administrator. packaging/windows/build.sh
; defines VERSION, TREE, ICON and OUTPUT. The data folder is never touched.
Unicode true
; 64-bit where this NSIS can, so that a Wine with no 32-bit half runs it too.
!if /FileExists "${NSISDIR}/Stubs/lzma_solid-amd64-unicode"
	Target amd64-unicode
!endif
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma

!include LogicLib.nsh
!include MUI2.nsh
!include FileFunc.nsh
!include WinVer.nsh
!include x64.nsh

!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Drover"
; Windows shows a notification only under a name that it knows. The window's is "Drover".
!define NOTIFY_KEY "Software\Classes\AppUserModelId\Drover"

Name "Drover"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\Drover"
InstallDirRegKey HKCU "${UNINSTALL_KEY}" InstallLocation
BrandingText "Drover ${VERSION}"

VIProductVersion "${VERSION}.0"
VIAddVersionKey ProductName "Drover"
VIAddVersionKey ProductVersion "${VERSION}"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey FileDescription "Drover installer"
VIAddVersionKey LegalCopyright "The Drover authors; MIT licence"

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_TEXT "Drover is in the Start menu, and new terminals have the drover command.$\r$\n$\r$\nIt needs Git for Windows 2.38 or later."
!define MUI_FINISHPAGE_RUN "$INSTDIR\drover-desktop.exe"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "This removes the program. Your tasks, worktrees and settings stay in Drover's data folder."
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

Function .onInit
	${IfNot} ${RunningX64}
	${OrIfNot} ${AtLeastWin10}
		MessageBox MB_ICONSTOP "Drover needs 64-bit Windows 10 or later." /SD IDOK
		Abort
	${EndIf}
FunctionEnd

; A running program cannot be overwritten, but it can be renamed. So an upgrade stops
; no agent: the new Drover replaces the old engine once that has nothing to run.
!macro SetAside program
	Delete "$INSTDIR\${program}"
	${If} ${FileExists} "$INSTDIR\${program}"
		GetTempFileName $0 "$INSTDIR"
		Delete $0
		Rename "$INSTDIR\${program}" "$0.drover-old"
	${EndIf}
!macroend

Section
	SetOutPath "$INSTDIR"
	Delete "$INSTDIR\*.drover-old"
	!insertmacro SetAside drover.exe
	!insertmacro SetAside drover-desktop.exe
	; A silent install must fail, not skip a file.
	ClearErrors
	File /r "${TREE}\*"
	WriteUninstaller "$INSTDIR\uninstall.exe"
	${If} ${Errors}
		Abort "Some files could not be written to $INSTDIR. Choose a folder of your own."
	${EndIf}

	; The shortcut starts in the folder set here, and a folder in use could not be removed.
	SetOutPath "$PROFILE"
	CreateShortcut "$SMPROGRAMS\Drover.lnk" "$INSTDIR\drover-desktop.exe"
	WriteRegStr HKCU "${NOTIFY_KEY}" DisplayName "Drover"
	WriteRegStr HKCU "${NOTIFY_KEY}" IconUri "$INSTDIR\drover.png"
	nsExec::ExecToLog '"$INSTDIR\drover.exe" installer add "$INSTDIR"'
	Pop $0
	${If} $0 != 0
		MessageBox MB_ICONEXCLAMATION "Your PATH could not be changed. To use the command line, add $INSTDIR to it." /SD IDOK
	${EndIf}

	WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayName "Drover"
	WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
	WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayIcon "$INSTDIR\drover-desktop.exe"
	WriteRegStr HKCU "${UNINSTALL_KEY}" InstallLocation "$INSTDIR"
	WriteRegStr HKCU "${UNINSTALL_KEY}" UninstallString '"$INSTDIR\uninstall.exe"'
	WriteRegStr HKCU "${UNINSTALL_KEY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
	WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoModify 1
	WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoRepair 1
	${GetSize} "$INSTDIR" "/S=0K" $0 $1 $2
	WriteRegDWORD HKCU "${UNINSTALL_KEY}" EstimatedSize $0
SectionEnd

; Tests whether a program is running, by whether it can be opened for writing.
!macro _Running _ program yes no
	StrCpy $9 "absent"
	IfFileExists "$INSTDIR\${program}" 0 +3
	FileOpen $9 "$INSTDIR\${program}" a
	FileClose $9
	StrCmp $9 "" `${yes}` `${no}`
!macroend
!define Running `"" Running`

!macro RetryOrAbort message
	${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "${message}" /SD IDCANCEL IDCANCEL`
		Abort "Drover is still running, so nothing was removed."
	${EndIf}
!macroend

Section Uninstall
	; The window first, because it would start the engine again.
	${While} ${Running} drover-desktop.exe
		!insertmacro RetryOrAbort "Drover's window is open. Quit it, also from the tray, and then retry."
	${EndWhile}
	${If} ${Running} drover.exe
	${OrIf} ${FileExists} "$INSTDIR\*.drover-old"
		${If} ${Cmd} `MessageBox MB_OKCANCEL|MB_ICONQUESTION "End Drover's engine? Any running agent is stopped, and its work is kept." /SD IDOK IDCANCEL`
			Abort "Drover is still running, so nothing was removed."
		${EndIf}
		nsExec::ExecToLog '"$INSTDIR\drover.exe" quit'
		Pop $0
	${EndIf}
	; A process lets go of its file a moment after it has ended.
	StrCpy $1 0
	${While} ${Running} drover.exe
		IntOp $1 $1 + 1
		Sleep 100
		${If} $1 > 100
			!insertmacro RetryOrAbort "A drover command is still running, perhaps the engine of another data folder. End it, and then retry."
		${EndIf}
	${EndWhile}

	; From a copy, so that the file to be deleted is not in use again.
	InitPluginsDir
	CopyFiles /SILENT "$INSTDIR\drover.exe" "$PLUGINSDIR"
	nsExec::ExecToLog '"$PLUGINSDIR\drover.exe" installer remove "$INSTDIR"'
	Pop $0
	DeleteRegKey HKCU "${NOTIFY_KEY}"
	DeleteRegKey HKCU "${UNINSTALL_KEY}"
	Delete "$SMPROGRAMS\Drover.lnk"
	; By name, because the user may have chosen a folder that holds other things.
	Delete "$INSTDIR\drover.exe"
	Delete "$INSTDIR\drover-desktop.exe"
	Delete "$INSTDIR\*.drover-old"
	Delete "$INSTDIR\drover.png"
	Delete "$INSTDIR\LICENSE.txt"
	Delete "$INSTDIR\THIRD-PARTY-NOTICES.txt"
	Delete "$INSTDIR\completions\*drover*"
	Delete "$INSTDIR\uninstall.exe"
	RMDir "$INSTDIR\completions"
	RMDir "$INSTDIR"
SectionEnd
