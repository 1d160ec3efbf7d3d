package proc

import (
	"fmt"
	"strconv"
	"strings"
)

// WithGitSettings gives every Git that runs in the environment settings of the form key=value. No file changes.
func (e Env) WithGitSettings(settings ...string) Env {
	count, _ := strconv.Atoi(e.Get("GIT_CONFIG_COUNT"))
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		e = e.With(fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, value))
		count++
	}
	return e.With("GIT_CONFIG_COUNT=" + strconv.Itoa(count))
}
