package terminals

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/uuid"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"drover/convoy/api"
	"drover/convoy/task"
)

// savePause is how often a prompt that is open in an editor is looked at.
const savePause = 250 * time.Millisecond

// EditPrompt opens text in the user's editor, and sends it back after every save
// until ctx ends. It does not wait for the editor, since many return at once.
func (s *Service) EditPrompt(ctx context.Context, text string, send func(api.Draft) error) error {
	editor, err := s.editor(ctx)
	if err != nil {
		return err
	}
	path := filepath.Join(s.Home.Private(), "prompts", "prompt-"+uuid.NewString()[:8]+".md")
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		return err
	}
	defer os.Remove(path)
	if err := s.desktop(ctx).Edit(editor, path, 0); err != nil {
		return err
	}
	var sent api.Draft
	for now := (api.Draft{Text: text, Editor: editor.Name}); ; now = reread(path, now) {
		if now != sent {
			if err := send(now); err != nil {
				return err
			}
			sent = now
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(savePause):
		}
	}
}

// reread keeps the draft when the file is missing or empty, as it is for a moment during a save.
func reread(path string, draft api.Draft) api.Draft {
	file, err := os.Open(path)
	if err != nil {
		return draft
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), task.MaxPrompt+1))
	if err != nil || strings.TrimSpace(string(data)) == "" {
		return draft
	}
	if err := task.CheckPrompt(string(data)); err != nil {
		draft.Problem = err.Error()
		return draft
	}
	return api.Draft{Text: strings.TrimRight(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n"), Editor: draft.Editor}
}
