package review

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"

	"drover/convoy/task"
	"drover/worktree"
)

// hunkHashes digests the hunks of one file. Context and the enclosing function
// count, since the same edit in another place is another edit.
type hunkHashes struct {
	done    []string
	current hash.Hash
	record  []byte
}

func (h *hunkHashes) add(line worktree.Line) {
	if line.Kind == task.LineHunk {
		h.endHunk()
		h.current = sha256.New()
	}
	h.record = append(append(append(h.record[:0], line.Kind[0]), line.Text...), '\n')
	h.current.Write(h.record)
}

func (h *hunkHashes) endHunk() {
	if h.current != nil {
		h.done = append(h.done, string(h.current.Sum(nil)))
		h.current = nil
	}
}

// ids returns the id of each hunk. h is nil for a change with no lines, which
// has one id, from its contents.
func (h *hunkHashes) ids(file task.FileChange) []string {
	sums := []string{file.OldBlob + " " + file.Blob}
	if h != nil {
		h.endHunk()
		sums = h.done
	}
	// Equal hunks are told apart by their order, which means nothing once their number changes.
	twins := map[string]int{}
	seen := map[string]int{}
	for _, sum := range sums {
		twins[sum]++
	}
	ids := make([]string, len(sums))
	for i, sum := range sums {
		seen[sum]++
		id := sha256.Sum256(fmt.Appendf(nil, "%s\x00%s\x00%s %s %d/%d %s", file.OldPath, file.Path, file.OldMode, file.Mode, seen[sum], twins[sum], sum))
		ids[i] = hex.EncodeToString(id[:12])
	}
	return ids
}
