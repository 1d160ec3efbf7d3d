package worktree

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"
)

// A store is Drover's own folder for one repository, outside it.
//
// Git runs with the store as its object folder, and the repository's as an alternate, for the
// commands in [storeCommands] and for every command of [caller.looking]. Those can read any
// object, and what they write stays out of the repository. All other commands see the repository
// alone. So an object must go through [Repo.admit] before a ref, an index or a checkout may name
// it, and leaving that out makes Git fail rather than damage the repository.
//
// Loose objects in the store are what looking has made, and are swept. Packs are the archive of
// closed tasks.
type store struct {
	git    *Git
	folder string
	// archiving is held while the archive changes.
	archiving repoLock

	mu    sync.Mutex
	swept time.Time
	// looks has the latest snapshot of each worktree, whose objects a client may still ask for.
	looks map[string]look
}

// storeCommands change no ref, index or file.
var storeCommands = setOf([]string{
	"cat-file", "commit-tree", "diff-index", "diff-tree", "for-each-ref", "grep", "hash-object", "ls-tree",
	"merge-base", "merge-tree", "rev-list", "rev-parse", "log", "cherry",
})

// StoreIn gives each repository a store in folder. Call it before any other method.
// Without it, all objects are written to the repository.
func (g *Git) StoreIn(folder string) { g.storesFolder = folder }

var storeName = regexp.MustCompile(`^[0-9a-f]{16}$`)

// storeNote names a repository's store, so that the archive is found after the repository has moved.
func storeNote(common string) string { return filepath.Join(common, "drover", "store") }

// storeOf returns nil if there are no stores.
func (g *Git) storeOf(common string) *store {
	if g.storesFolder == "" {
		return nil
	}
	name := readLine(storeNote(common))
	if !storeName.MatchString(name) {
		name = fmt.Sprintf("%.8x", sha256.Sum256([]byte(common)))
	}
	return g.storeNamed(name)
}

func (g *Git) storeNamed(name string) *store {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.stores[name] == nil {
		g.stores[name] = &store{git: g, folder: filepath.Join(g.storesFolder, name), archiving: make(repoLock, 1), looks: map[string]look{}}
	}
	return g.stores[name]
}

func (s *store) objects() string { return filepath.Join(s.folder, "objects") }

func (s *store) packs() string { return filepath.Join(s.objects(), "pack") }

// lfs is where Git LFS keeps the files that were only looked at.
func (s *store) lfs() string { return filepath.Join(s.folder, "lfs") }

// withStore gives a caller its store, and the object folder of the repository that it runs in.
func (c caller) withStore(s *store, objects string) caller {
	c.store = s
	c.alternate = objects
	return c
}

// withoutStore makes every command see the repository alone, and write there.
func (c caller) withoutStore() caller { return c.withStore(nil, "") }

// looking makes every command use the store. It is for work on a throwaway index.
func (c caller) looking() caller {
	c.alwaysInStore = true
	return c
}

// lookingAtFiles is looking for commands that read a worktree's files through the user's filters.
func (c caller) lookingAtFiles() caller {
	if c.store == nil {
		return c
	}
	return c.looking().withConfig("lfs.storage=" + c.store.lfs())
}

// usesStore reports whether a command is to run in the store, which it makes if need be.
// On a disk too full for that, Git must still work, or nothing could be freed.
func (c caller) usesStore(command string) bool {
	return c.store != nil && (c.alwaysInStore || storeCommands[command]) && os.MkdirAll(c.store.packs(), 0o700) == nil
}

var pathQuoter = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// inStore returns the caller as it runs a command that uses the store.
func (c caller) inStore() caller {
	// Above the threshold Git would write a pack, which no sweep removes. A caller's own setting comes later, and wins.
	c.options = append([]string{"-c", "core.bigFileThreshold=4000m"}, c.options...)
	// A partial clone fetches from here too, and the upkeep after that would prune the archive.
	c = c.withoutMaintenance()
	return c.withEnv("GIT_OBJECT_DIRECTORY="+c.store.objects(), `GIT_ALTERNATE_OBJECT_DIRECTORIES="`+pathQuoter.Replace(c.alternate)+`"`)
}

// open adds the store to a sandbox. The archive can only be read.
func (s *store) open(reach *Reach) error {
	reach.Read = append(reach.Read, s.objects())
	reach.Write = append(reach.Write, s.lfs())
	if err := s.git.openLooseObjects(reach, s.objects()); err != nil {
		return err
	}
	return os.MkdirAll(s.lfs(), 0o700)
}

// looseFolders returns the 256 places of loose objects in an object folder.
func looseFolders(objects string) []string {
	folders := make([]string, 256)
	for i := range folders {
		folders[i] = filepath.Join(objects, fmt.Sprintf("%02x", i))
	}
	return folders
}

// objects returns the repository's own object folder.
func (r *Repo) objects() string { return filepath.Join(r.common, "objects") }
