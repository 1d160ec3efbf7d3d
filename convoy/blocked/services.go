package blocked

import (
	"slices"
	"strconv"
	"strings"
	"syscall"

	"drover/convoy/lazy"
	"drover/convoy/task"
)

// localAddress matches this computer's name and the next number, as in `"localhost" (127.0.0.1), port 5432`.
var localAddress = lazy.Regexp(`(?:(?:localhost|127\.0\.0\.1|::1)\b[^\d\n]{1,20}?)+(\d{2,5})\b(?:[^.]|\.\D|\.?$)`)

// curlRefused is how curl reports a refused connection, in place of the system's error.
const curlRefused = "curl: (7)"

// Services returns the services of this computer that a failed command's output says it could not connect to.
// Such a connection never meets the proxy, since the sandbox has a localhost of its own. listening gives the ports in use outside.
func Services(output string, listening func() []int) []task.Blocked {
	whole := mention{line: strings.ToLower(output[max(0, len(output)-mostLines*longestLine):])}
	if !whole.hasCode("ECONNREFUSED", syscall.ECONNREFUSED) && !strings.Contains(whole.line, curlRefused) {
		return nil
	}
	inUse := listening()
	var found []task.Blocked
	for _, match := range localAddress().FindAllStringSubmatch(whole.line, mostPaths) {
		port, _ := strconv.Atoi(match[1])
		block := task.Blocked{Need: task.NeedHost, Target: "localhost:" + match[1]}
		if slices.Contains(inUse, port) && !slices.Contains(found, block) {
			found = append(found, block)
		}
	}
	return found
}
