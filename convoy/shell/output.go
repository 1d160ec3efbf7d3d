package shell

import (
	"bytes"
	"io"
	"regexp"
	"slices"
	"strings"

	"drover/convoy/task"
)

// readPlain passes a stream on in whole lines of plain text, with secrets masked.
// Each redrawing of a progress bar becomes a line.
func readPlain(stream io.Reader, secrets []string, emit func(string)) {
	buffer, held := make([]byte, 64<<10), 0
	afterReturn := false
	for {
		n, err := stream.Read(buffer[held:])
		held += n
		end := bytes.LastIndexAny(buffer[:held], "\r\n") + 1
		if err != nil || end == 0 && held == len(buffer) {
			end = held
		}
		if end > 0 {
			text := string(buffer[:end])
			if afterReturn {
				text = strings.TrimPrefix(text, "\n")
			}
			afterReturn = buffer[end-1] == '\r'
			emit(plain(text, secrets))
			held = copy(buffer, buffer[end:held])
		}
		if err != nil {
			return
		}
	}
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func plain(text string, secrets []string) string {
	text = task.Unstyled(lineEnds.Replace(text))
	for _, secret := range secrets {
		text = strings.ReplaceAll(text, secret, "[hidden]")
	}
	return task.Visible(text)
}

var (
	assignment   = regexp.MustCompile(`(?m)^[ \t]*(?:export[ \t]+)?([\w.]+)[ \t]*=[ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|(\S+))`)
	secretName   = regexp.MustCompile(`(?i)key|token|secret|pass|pwd|credential|auth|dsn`)
	passwordInIt = regexp.MustCompile(`://[^/:@]*:[^/@]+@`)
)

// SecretsIn returns the values in .env files that look secret, longest first. To
// mask them all would also hide words such as "development".
func SecretsIn(envFiles string) (secrets []string) {
	for _, match := range assignment.FindAllStringSubmatch(envFiles, -1) {
		value := match[2] + match[3] + match[4]
		if len(value) >= 6 && secretName.MatchString(match[1]) || passwordInIt.MatchString(value) {
			secrets = append(secrets, value)
		}
	}
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	return secrets
}
