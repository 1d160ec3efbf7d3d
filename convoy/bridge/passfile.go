package bridge

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"sync"

	"github.com/natefinch/atomic"
)

// PassFileVariable names a [PassFile] in the environment of a CLI that outlives its turns.
const PassFileVariable = "DROVER_BRIDGE_FILE"

// RelayCommand is the subcommand of drover that calls [PassFile.Relay].
const RelayCommand = "bridge-relay"

// PassFile is a private file that holds the current turn's address and token,
// for a CLI whose environment and settings are read only once.
type PassFile string

type filedPass struct {
	URL   string `json:"url"`
	Token string `json:"token"`
}

// Write replaces the file, which only the user can read.
func (f PassFile) Write(url, token string) error {
	data, err := json.Marshal(filedPass{url, token})
	if err != nil {
		return err
	}
	return atomic.WriteFile(string(f), bytes.NewReader(data))
}

// Read fails between turns.
func (f PassFile) Read() (url, token string, err error) {
	var pass filedPass
	if data, err := os.ReadFile(string(f)); err != nil || json.Unmarshal(data, &pass) != nil {
		return "", "", errExpired
	}
	return pass.URL, pass.Token, nil
}

// Relay serves MCP on stdio, by passing each message on with the token of the moment.
func (f PassFile) Relay(ctx context.Context, stdin io.Reader, stdout io.Writer) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var (
		mu      sync.Mutex
		running = map[string]context.CancelFunc{}
	)
	lines := bufio.NewScanner(stdin)
	lines.Buffer(nil, MaxRequest)
	for lines.Scan() {
		var head struct {
			ID     json.RawMessage
			Params struct{ RequestID json.RawMessage }
		}
		message := bytes.Clone(lines.Bytes())
		// Params has another shape in most messages.
		_ = json.Unmarshal(message, &head)
		mu.Lock()
		if head.ID == nil {
			// The bridge keeps no sessions, so a cancellation is the only notice that matters.
			if stop := running[string(head.Params.RequestID)]; stop != nil {
				stop()
			}
			mu.Unlock()
			continue
		}
		call, stop := context.WithCancel(ctx)
		running[string(head.ID)] = stop
		mu.Unlock()
		go func() {
			defer stop()
			answer, err := f.post(call, message)
			if err != nil {
				reason, _ := json.Marshal(err.Error())
				answer = fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":{"code":-32000,"message":%s}}`, head.ID, reason)
			}
			mu.Lock()
			defer mu.Unlock()
			delete(running, string(head.ID))
			if call.Err() == nil {
				_, _ = stdout.Write(append(answer, '\n'))
			}
		}()
	}
	return lines.Err()
}

func (f PassFile) post(ctx context.Context, message []byte) ([]byte, error) {
	url, token, err := f.Read()
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url+"/mcp", bytes.NewReader(message))
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	// A transport of its own, which no proxy setting reaches.
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	var line bytes.Buffer
	if err == nil && (response.StatusCode != http.StatusOK || json.Compact(&line, body) != nil) {
		err = fmt.Errorf("the bridge refused: %.300s", body)
	}
	return line.Bytes(), err
}
