package e2e_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	bolt "go.etcd.io/bbolt"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/store"
)

func (d desk) endpoint() (endpoint api.Endpoint) {
	require.NoError(d.T, json.Unmarshal([]byte(d.Read(d.Data.EndpointFile())), &endpoint))
	return endpoint
}

func (d desk) publish(endpoint api.Endpoint) {
	data, err := json.Marshal(endpoint)
	require.NoError(d.T, err)
	d.Write(d.Data.EndpointFile(), string(data))
}

func TestClientsThatStartTogetherShareOneEngine(t *testing.T) {
	d := newDesk(t, "claude")
	var clients []*exec.Cmd
	for i := range 10 {
		client := d.Command(d.Program, "run", "--agent", "practice", "--repo", d.repo, "Task "+strconv.Itoa(i))
		require.NoError(t, client.Start())
		clients = append(clients, client)
	}
	for _, client := range clients {
		assert.NoError(t, client.Wait())
	}
	page, err := d.Client().Tasks(d.Ctx, api.TaskQuery{Group: task.GroupReady})
	require.NoError(t, err)
	assert.Len(t, page.Tasks, len(clients))
	assert.Equal(t, 1, d.Drover("serve").Code, "a second engine is turned away")
}

func TestAClientThatNeverReadsHoldsNothingUp(t *testing.T) {
	d := newDesk(t, "claude")
	id, turn := d.begin()
	updates, err := d.Client().Updates(d.Ctx)
	require.NoError(t, err)
	defer updates.Close()
	// Far more than the buffers of a socket hold.
	stalled, output := io.Pipe()
	defer stalled.Close()
	go func(client *api.Client) { _ = client.Stdout(d.Ctx, output, task.ID(id), 1, true) }(d.Client())
	turn.Flood(`{"type":"tool_progress","text":"`+strings.Repeat("x", 1<<20)+`"}`+"\n", 16)
	turn.Say("Still here.")
	turn.Answer("Done.")
	turn.Exit(0)
	d.settled(id, task.Ready, "")
	d.ready("b.txt", "next\n")
}

func TestAnEngineOnDemandStaysForWorkAndThenExits(t *testing.T) {
	d := newDesk(t, "claude")
	engine := d.Serve()
	require.NoError(t, d.Client().SetSettings(d.Ctx, api.Settings{Concurrency: 1}))
	d.begin()
	queued := d.Start("claude", d.repo, "Left in the queue")
	d.Must("quit")
	require.NoError(t, engine.Wait())

	// No client ever comes, so only the work holds this one.
	engine = d.Command(d.Program, "serve", "--on-demand", "--idle", "1ms")
	require.NoError(t, engine.Start())
	d.cli.Turn().Finish("Done.")
	require.NoError(t, engine.Wait())
	assert.NoFileExists(t, d.Data.EndpointFile())
	d.settled(string(queued.ID), task.Ready, "")
}

func TestTheAPIAnswersOnlyItsUser(t *testing.T) {
	d := newDesk(t, "claude")
	require.NoError(t, os.RemoveAll(string(d.Data)), "the engine is to make its own folders")
	d.Serve()
	endpoint := d.endpoint()
	own := fmt.Sprintf("127.0.0.1:%d", endpoint.Port)
	for _, c := range []struct {
		token, host, origin string
		status              int
	}{
		{endpoint.Token, own, "", http.StatusOK},
		{"", own, "", http.StatusUnauthorized},
		{endpoint.Token[1:], own, "", http.StatusUnauthorized},
		{endpoint.Token, fmt.Sprintf("example.com:%d", endpoint.Port), "", http.StatusForbidden},
		{endpoint.Token, own, "https://example.com", http.StatusForbidden},
		{endpoint.Token, own, "null", http.StatusForbidden},
	} {
		for _, route := range []string{"tasks", "events"} {
			request, err := http.NewRequestWithContext(d.Ctx, http.MethodGet, "http://"+own+"/v1/"+route, nil)
			require.NoError(t, err)
			request.Host, request.Header = c.host, http.Header{"Authorization": {"Bearer " + c.token}, "Origin": {c.origin}}
			reply, err := new(http.Transport).RoundTrip(request)
			require.NoError(t, err)
			require.NoError(t, reply.Body.Close())
			assert.Equal(t, c.status, reply.StatusCode, "%s %+v", route, c)
		}
	}
	for _, path := range []string{d.Data.Private(), d.Data.EndpointFile()} {
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.True(t, runtime.GOOS == "windows" || info.Mode().Perm()&0o077 == 0, "%s is %s", path, info.Mode())
	}

	d.Must("quit")
	d.publish(endpoint)
	_, err := api.Attach(d.Ctx, d.Data)
	assert.ErrorIs(t, err, api.ErrNoEngine, "the file is trusted only while the lock is held")
	d.Must("list")
	assert.NotEqual(t, endpoint.Token, d.endpoint().Token)
}

func TestAnEngineOfAnotherVersion(t *testing.T) {
	d := newDesk(t, "claude")
	id, turn := d.begin()
	turn.Say("Before.")
	endpoint := d.endpoint()
	client, waited := d.Client(), make(chan error, 1)
	go func() {
		_, err := client.Wait(d.Ctx, task.ID(id))
		waited <- err
	}()
	endpoint.Version = "99.0.0"
	d.publish(endpoint)
	result := d.Drover("list")
	assert.Equal(t, 1, result.Code)
	assert.Contains(t, result.Stderr, "99.0.0")
	assert.Contains(t, result.Stderr, "use the newer one")

	endpoint.Version = "0.0.1"
	d.publish(endpoint)
	assert.Equal(t, task.Running, d.Task("show", id).State)
	assert.NotEqual(t, endpoint.PID, d.endpoint().PID, "the older engine has been replaced")
	assert.ErrorIs(t, <-waited, api.ErrDisconnected, "which makes a client wait again")
	assert.Zero(t, turn.Bridge("assignment").Code)
	turn.Finish("Done.")
	assert.Equal(t, 1, d.settled(id, task.Ready, "").Attempts)
	assert.Equal(t, []string{"Before.", "Done."}, d.texts(id, task.EventText))
}

func TestANewerFormatIsRefusedUntouched(t *testing.T) {
	d := newDesk(t, "claude")
	d.ready("a.txt", "x")
	d.Must("quit")
	path := filepath.Join(d.Data.Private(), "drover.db")
	db, err := bolt.Open(path, 0o600, nil)
	require.NoError(t, err)
	require.NoError(t, db.Update(func(tx *bolt.Tx) error {
		return tx.Bucket([]byte("meta")).Put([]byte("format"), []byte(strconv.Itoa(store.Format+1)))
	}))
	require.NoError(t, db.Close())

	before := d.Read(path)
	result := d.Drover("list")
	assert.Equal(t, 1, result.Code)
	assert.Contains(t, result.Stderr, "newer Drover")
	assert.True(t, before == d.Read(path), "the file has changed")
}
