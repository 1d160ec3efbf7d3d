package e2e_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
)

func TestAProjectsGrantServesItsOtherTasksUntilItIsRevoked(t *testing.T) {
	d := newDesk(t, "claude")
	d.Must("permissions", "--unattended-wait", "1h")
	id, turn := d.begin()
	otherID, other := d.begin()
	request(turn, "r1", "go test ./a")
	request(other, "r2", "go test ./b")
	d.awaitRequests(id, 1)
	d.awaitRequests(otherID, 1)
	assert.Contains(t, d.Must("show", id), "drover allow "+id+" 1 --prefix 'go test'")
	d.Refused(d.Drover("allow", id, "--prefix", "go vet"), "No command of this request starts with")
	d.Must("allow", id, "--for-project", "--prefix", "go test")
	assert.Equal(t, "r1 allow", d.verdictOn(turn))
	assert.Equal(t, "r2 allow", d.verdictOn(other))

	request(turn, "r3", "go test && make")
	assert.Equal(t, []string{"make"}, d.awaitRequests(id, 1).Requests[0].Prefixes)
	d.Must("allow", id, "--for-task")
	assert.Equal(t, "r3 allow", d.verdictOn(turn))
	var grants []api.HeldGrant
	require.NoError(t, json.Unmarshal([]byte(d.Must("grants", id, "--json")), &grants))
	require.Len(t, grants, 2)
	assert.NotContains(t, d.Must("grants", otherID), "make")

	assert.Contains(t, d.Must("revoke", grants[1].ID), "Run commands that start with\n  | go test")
	d.Refused(d.Drover("revoke", grants[1].ID), "`drover grants` lists them")
	request(turn, "r4", "go test && make")
	assert.Equal(t, "r4 allow", d.verdictOn(turn), "the task's own grant is left")
	d.Must("revoke", grants[0].ID)
	request(turn, "r5", "go test && make")
	d.awaitRequests(id, 1)
	d.Must("deny", id, "--reason", "Not 100% yet.")
	assert.Contains(t, string(turn.ReadLine()), "The user says: Not 100% yet.")
}
