package fakecli

import (
	"fmt"
	"path/filepath"
)

// NameAsProvider puts the test's address in Claude Code's settings. The fake can then reach its test from
// the sandbox of a task that the window starts, which gets none of the world's variables.
func (c *CLI) NameAsProvider() {
	settings := fmt.Sprintf(`{"env":{"ANTHROPIC_BASE_URL":"http://%s"}}`, c.listener.Addr())
	c.world.Write(filepath.Join(c.world.Home, ".claude", "settings.json"), settings)
}
