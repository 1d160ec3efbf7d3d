package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"
)

// An engine must start on a full disk, because it is what frees room. When it cannot write
// [Home.EndpointFile], it puts the endpoint in the name of an empty file, which takes no room.
// That file is kept under spareName between times, since a disk can run out of inodes too.
const (
	spareName  = "engine.spare"
	namePrefix = "engine.at "
	nameFormat = namePrefix + "%d %d %s %s"
)

// Publish tells clients how to reach an engine, and reports whether that is in [Home.EndpointFile].
// If not, the disk is full, and the engine should call it again later. Only the engine that holds
// the lock may call it.
func (h Home) Publish(endpoint Endpoint) (inFile bool, err error) {
	data, err := json.Marshal(endpoint)
	if err != nil {
		return false, err
	}
	writeErr := atomic.WriteFile(h.EndpointFile(), bytes.NewReader(data))
	if writeErr == nil {
		h.restoreSpare()
		return true, nil
	}
	if len(h.endpointNames()) > 0 {
		return false, nil
	}
	name := fmt.Sprintf(nameFormat, endpoint.Port, endpoint.PID, endpoint.Version, endpoint.Token)
	if err := os.Rename(filepath.Join(h.Private(), spareName), filepath.Join(h.Private(), name)); err != nil {
		// Not err, which has the token in it.
		return false, fmt.Errorf("cannot write to the data folder (%w); free some space on its disk", writeErr)
	}
	return false, nil
}

// Withdraw removes what [Home.Publish] left, and prepares the spare file for its next call.
func (h Home) Withdraw() {
	_ = os.Remove(h.EndpointFile())
	h.restoreSpare()
}

func (h Home) restoreSpare() {
	spare := filepath.Join(h.Private(), spareName)
	for _, name := range h.endpointNames() {
		_ = os.Rename(filepath.Join(h.Private(), name), spare)
	}
	// If this fails, Publish reports it when the file is needed.
	_ = os.WriteFile(spare, nil, 0o600)
}

// endpointNames returns the names of the files that stand for an endpoint.
func (h Home) endpointNames() (names []string) {
	entries, _ := os.ReadDir(h.Private())
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), namePrefix) {
			names = append(names, entry.Name())
		}
	}
	return names
}

func readEndpoint(home Home) (endpoint Endpoint, err error) {
	data, err := os.ReadFile(home.EndpointFile())
	if errors.Is(err, fs.ErrNotExist) {
		if names := home.endpointNames(); len(names) > 0 {
			_, err = fmt.Sscanf(names[0], nameFormat, &endpoint.Port, &endpoint.PID, &endpoint.Version, &endpoint.Token)
			return endpoint, err
		}
	}
	if err != nil {
		return endpoint, err
	}
	err = json.Unmarshal(data, &endpoint)
	return endpoint, err
}
