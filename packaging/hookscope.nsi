; -*- coding: utf-8 -*-
; The Windows installer, for one user and with no administrator. It packs what packaging/bundle.py built.
!searchparse /file "../app/hookscope/bundled.py" 'VERSION = "' VERSION '"'
!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Hookscope"

; Debian's NSIS can make a 64-bit installer, which a 64-bit Wine needs. The one for Windows cannot.
!if /FileExists "${NSISDIR}/Stubs/lzma_solid-amd64-unicode"
    Target amd64-unicode
!else
    Target x86-unicode
!endif

Name "Hookscope"
OutFile "../dist/hookscope-${VERSION}-setup.exe"
InstallDir "$LOCALAPPDATA\Programs\Hookscope"
InstallDirRegKey HKCU "${UNINSTALL_KEY}" "InstallLocation"
RequestExecutionLevel user
SetCompressor /SOLID lzma
AllowSkipFiles off
ManifestDPIAware true
BrandingText "Hookscope ${VERSION}"

!include FileFunc.nsh
!include MUI2.nsh
!define MUI_ICON "../build/hookscope.ico"
!define MUI_UNICON "../build/hookscope.ico"
!define MUI_WELCOMEPAGE_TEXT "$(WELCOME)"
!define MUI_FINISHPAGE_RUN "$INSTDIR\hookscope-window.exe"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "$(DATA_STAYS)"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English
!insertmacro MUI_LANGUAGE Spanish

; The Spanish is model-translated.
LangString WELCOME ${LANG_ENGLISH} "Hookscope ${VERSION} will be installed for you alone, and added to the Start menu.$\n$\nIt replaces any version that you have. Your deliveries, settings and secrets stay."
LangString WELCOME ${LANG_SPANISH} "Hookscope ${VERSION} se instalará solo para ti y se agregará al menú Inicio.$\n$\nReemplaza la versión que tengas. Tus entregas, ajustes y secretos se conservan."
LangString DATA_STAYS ${LANG_ENGLISH} "Only the program will be removed. Your deliveries, settings and secrets stay."
LangString DATA_STAYS ${LANG_SPANISH} "Solo se quitará el programa. Tus entregas, ajustes y secretos se conservan."
LangString RUNNING ${LANG_ENGLISH} "Hookscope is running. Close it, and try again."
LangString RUNNING ${LANG_SPANISH} "Hookscope está abierto. Ciérralo y vuelve a intentarlo."

; Windows does not let a running program's file be written.
!macro WaitUntilClosed PROGRAM
    ${DoWhile} ${FileExists} "$INSTDIR\${PROGRAM}"
        ClearErrors
        FileOpen $0 "$INSTDIR\${PROGRAM}" a
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${EndIf}
        ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "$(RUNNING)" /SD IDCANCEL IDCANCEL`
            Abort "$(RUNNING)"
        ${EndIf}
    ${Loop}
!macroend

; Only Hookscope's own files are named, since /D= may have chosen a folder that holds others.
!macro RemoveProgram
    !insertmacro WaitUntilClosed hookscope.exe
    !insertmacro WaitUntilClosed hookscope-window.exe
    Delete "$INSTDIR\hookscope.exe"
    Delete "$INSTDIR\hookscope-window.exe"
    ${If} ${FileExists} "$INSTDIR\_internal\hookscope"
        RMDir /r "$INSTDIR\_internal"
    ${EndIf}
!macroend

Section
    !insertmacro RemoveProgram ; An older version's libraries must not stay beside the new ones.
    SetOutPath "$INSTDIR"
    File /r "../dist/hookscope/*"
    WriteUninstaller "$INSTDIR\uninstall.exe"
    WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayName" "Hookscope"
    WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayVersion" "${VERSION}"
    WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayIcon" "$INSTDIR\hookscope-window.exe"
    WriteRegStr HKCU "${UNINSTALL_KEY}" "InstallLocation" "$INSTDIR"
    WriteRegStr HKCU "${UNINSTALL_KEY}" "UninstallString" '"$INSTDIR\uninstall.exe"'
    WriteRegStr HKCU "${UNINSTALL_KEY}" "QuietUninstallString" '"$INSTDIR\uninstall.exe" /S'
    WriteRegDWORD HKCU "${UNINSTALL_KEY}" "NoModify" 1
    WriteRegDWORD HKCU "${UNINSTALL_KEY}" "NoRepair" 1
    ${GetSize} "$INSTDIR" "/S=0K" $0 $1 $2
    WriteRegDWORD HKCU "${UNINSTALL_KEY}" "EstimatedSize" $0
    SetOutPath "$PROFILE" ; The program starts here, so that nobody saves an export among its files.
    CreateShortcut "$SMPROGRAMS\Hookscope.lnk" "$INSTDIR\hookscope-window.exe"
SectionEnd

Section Uninstall
    !insertmacro RemoveProgram
    Delete "$SMPROGRAMS\Hookscope.lnk"
    Delete "$INSTDIR\uninstall.exe"
    RMDir "$INSTDIR"
    DeleteRegKey HKCU "${UNINSTALL_KEY}"
SectionEnd
