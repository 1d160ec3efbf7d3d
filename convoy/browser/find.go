package browser

import (
	"os"
	"path/filepath"
	"runtime"

	"drover/agents/proc"
	"drover/availability"
	"drover/convoy/task"
)

// Variable names the browser to use, in the engine's environment.
const Variable = "DROVER_BROWSER"

// Find returns the path of the user's Chrome, Edge or Chromium.
func Find(env proc.Env) (string, error) {
	candidates := installed(env)
	advice := "No Chrome, Edge or Chromium is installed, so there is no browser evidence. The user can install one, or name it in " + Variable + "."
	if chosen := availability.ReadPath(env.Get(Variable), env); chosen != "" {
		candidates = []string{chosen}
		advice = Variable + " names no program, so there is no browser evidence. The user can correct it, and restart Drover."
	}
	for _, candidate := range candidates {
		if !filepath.IsAbs(candidate) {
			candidate = availability.FindTool(env, candidate)
		}
		if info, err := os.Stat(candidate); err == nil && !info.IsDir() {
			return candidate, nil
		}
	}
	return "", task.Refuse(CodeNoBrowser, "%s", advice)
}

func installed(env proc.Env) []string {
	candidates := []string{"google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "microsoft-edge", "microsoft-edge-stable", "chrome", "msedge"}
	switch runtime.GOOS {
	case "darwin":
		for _, name := range []string{"Google Chrome", "Chromium", "Microsoft Edge"} {
			for _, root := range []string{"/", env.Get("HOME")} {
				candidates = append(candidates, filepath.Join(root, "Applications", name+".app", "Contents", "MacOS", name))
			}
		}
	case "windows":
		for _, program := range []string{`Google\Chrome\Application\chrome.exe`, `Chromium\Application\chrome.exe`, `Microsoft\Edge\Application\msedge.exe`} {
			for _, root := range []string{"ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA"} {
				candidates = append(candidates, filepath.Join(env.Get(root), program))
			}
		}
	}
	return candidates
}
