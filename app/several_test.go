package app

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/assert"

	"drover/convoy/task"
)

func TestSeveralTasksGetOneMessageAndOneFollower(t *testing.T) {
	b, repo := withProject(t)
	first := b.ready(repo, "Task first")
	second := b.ready(repo, "Task second")

	b.command("Select all listed tasks")
	b.Tap("Continue 2")
	b.Type("Add a test")
	b.Tap("Send")
	b.Await("Continued 2 tasks.")
	for range 2 {
		assert.Contains(t, b.claude.Turn().Prompt, "Add a test")
	}

	b.command("New task")
	b.Type("Task last")
	b.Tap("More")
	b.pick("No other task", "Task first")
	b.TapIn(b.window.form, "Task first")
	b.Tap("Task second")
	b.Await("Once all are ready")
	b.Tap("Start task")
	b.Await("and for 1 other task")
	assert.Equal(t, []task.ID{first, second}, b.tasks()[0].After.Tasks())
}

func TestAWebhookIsSetAndTestedInTheProjectsSettings(t *testing.T) {
	b, keyring := withKeyring(t)
	receiver := httptest.NewServer(http.NotFoundHandler())
	defer receiver.Close()
	b.Tap("Project settings")
	b.Await("Webhook")
	b.Tap("Paste its URL")
	b.Type(receiver.URL + "/hidden-path")
	b.Press(fyne.KeyReturn)
	b.Await("Messages go to 127.0.0.1.")
	b.Tap("Send a test")
	b.Await("404 Not Found")
	b.assertUnseen("hidden-path")
	b.Tap("Remove the webhook")
	b.Settle()
	assert.Empty(t, keyring.Entries())
}
