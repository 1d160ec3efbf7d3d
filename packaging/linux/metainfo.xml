<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>invalid.drover.Drover</id>
  <name>Drover</name>
  <summary>Run coding agents in Git worktrees, and review their work</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT</project_license>
  <description>
    <p>
      Drover runs the coding-agent command lines that you already have, many tasks at once, each in
      its own Git worktree. A task is ready for review only when its turn passed strict validation,
      and every attempt ends in a checkpoint, so work is never lost.
    </p>
  </description>
  <launchable type="desktop-id">drover.desktop</launchable>
  <provides>
    <binary>drover</binary>
    <binary>drover-desktop</binary>
  </provides>
  <content_rating type="oars-1.1"/>
  <releases>
    <release version="@VERSION@" date="@DATE@"/>
  </releases>
</component>
