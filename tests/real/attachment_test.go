//go:build real

package real_test

import (
	"bytes"
	"image"
	"image/png"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/harness"
	"drover/tests/model"
)

// reader is how a CLI opens a file.
type reader struct {
	text, image func(path string) model.Step
	// seeing makes the profile's model one that takes images.
	seeing func(r *rig)
}

func readTool(name, argument string) reader {
	read := func(path string) model.Step { return model.Use(name, argument, path) }
	return reader{text: read, image: read}
}

func (r reader) after(seeing func(*rig)) reader {
	r.seeing = seeing
	return r
}

func (r *rig) amend(file, pattern, addition string) {
	r.Write(file, regexp.MustCompile(pattern).ReplaceAllString(r.Read(file), "${0}"+addition))
}

var readers = map[task.AgentID]reader{
	"claude":  readTool("Read", "file_path"),
	"gemini":  readTool("read_file", "file_path"),
	"copilot": readTool("view", "path"),
	"opencode": readTool("read", "filePath").after(func(r *rig) {
		r.amend(opencodeSettings(r.Home), `"test-model":\{`, `"modalities":{"input":["text","image"],"output":["text"]},`)
	}),
	"pi": readTool("read", "path").after(func(r *rig) {
		r.amend(piFile(r.Home, "models.json"), `"id":"test-model",`, `"input":["text","image"],`)
	}),
	"codex": {
		text: func(path string) model.Step { return codexScript("exec_command({cmd:%q})", "cat "+path) },
		image: func(path string) model.Step {
			return model.Step{Call: &model.Call{Name: "exec", Args: `image(await tools.view_image({path:"` + path + `"}))`}}
		},
	},
}

// TestAttachments uses the mode default, which grants nothing.
func TestAttachments(t *testing.T) {
	eachNewestCLI(t, func(t *testing.T, r *rig) {
		read, known := readers[r.agent]
		require.True(t, known, "add the CLI's tool for reading files")
		if read.seeing != nil {
			read.seeing(r)
		}
		var picture bytes.Buffer
		require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 64, 64))))
		notes, shot := filepath.Join(r.Dir, "my notes.txt"), filepath.Join(r.Dir, "shot.png")
		r.Write(notes, "The password is swordfish.\n")
		r.Write(shot, picture.String())
		sent := func(text string) bool {
			return slices.ContainsFunc(r.model.Requests(), func(q model.Request) bool { return q.Mentions(text) })
		}

		r.Write(filepath.Join(r.repo, ".gitignore"), "*.txt\n")
		r.Git(r.repo, "add", ".gitignore")
		r.Git(r.repo, "commit", "-m", "Ignore what will be attached")

		var folder string
		done := r.Wait(r.start(task.ModeDefault, "Look at these.", func(t api.Task) []model.Step {
			folder = filepath.Join(t.Worktree, ".drover-"+string(t.ID))
			return []model.Step{read.text(filepath.Join(folder, "my-notes.txt")), read.image(filepath.Join(folder, "shot.png")), model.Say("Seen.")}
		}, "--attach", notes, "--attach", shot).ID)
		r.require(done, task.Ready, "")
		assert.True(t, r.model.Requests()[0].Mentions(filepath.Join(folder, "shot.png")), "the prompt names the file")
		assert.True(t, sent("swordfish"), "the text reaches the model\n%s", r.journal(done))
		if r.agent == "copilot" {
			// It opens the image, but sends none to a custom provider's model.
			assert.True(t, sent("Viewed image file successfully"), r.journal(done))
		} else {
			// How every PNG starts, in base 64.
			assert.True(t, sent("iVBORw0KGgo"), "the image reaches the model\n%s", r.journal(done))
		}
		assert.Zero(t, done.Stat.Files)
		assert.Empty(t, r.Git(done.Worktree, "status", "--porcelain"))

		r.Write(filepath.Join(done.Worktree, "a.txt"), "a reviewed line\n")
		diff := filepath.Join(filepath.Dir(done.Worktree), string(done.ID)+"-opinion-1", ".drover-"+string(done.ID)+".1", task.OpinionDiff)
		r.model.Play(read.text(diff), model.Say(`{"findings":[{"path":"a.txt","line":1,"text":"Why?"}]}`))
		opinion := harness.Decode[api.Opinion](r.World, r.Drover(slices.Concat([]string{"opinion", "--json", string(done.ID), "--agent", string(r.agent)}, r.flags)...))
		require.Equal(t, task.Ready, opinion.State, opinion.Detail)
		assert.True(t, sent("+a reviewed line"), "a reviewer can read the diff")
		assert.Equal(t, 1, opinion.Findings)
	})
}
