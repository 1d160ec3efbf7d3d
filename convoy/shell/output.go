package shell

import (
	"bytes"
	"io"
	"strings"

	"drover/convoy/secret"
	"drover/convoy/task"
	"drover/worktree"
)

// readPlain passes a stream on in whole lines of plain text, with secrets masked.
// Each redrawing of a progress bar becomes a line.
func readPlain(stream io.Reader, secrets []string, emit func(string)) {
	buffer := make([]byte, 64<<10)
	held := 0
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
	for _, value := range secrets {
		text = strings.ReplaceAll(text, value, secret.Hidden)
	}
	return task.Visible(new(secret.Scanner).Mask(text))
}

// SecretsIn returns the secret values of copied files, for [Job.Secrets].
func SecretsIn(files []worktree.CopiedFile) []string { return secret.New(nil, files).Values() }
