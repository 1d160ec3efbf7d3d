package secret

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"drover/convoy/task"
	"drover/worktree"
)

const (
	// mostMatches bounds the memory of one call. It counts old secrets too, in every version of a file.
	mostMatches = 200_000
	// mostLookups bounds the values that are looked for in the whole base. Any more count as new.
	mostLookups = 2 * MostSecrets
)

// Outgoing is work that is about to leave. All ids are hexadecimal.
type Outgoing struct {
	// Commits are searched for what each adds to its parents, and so are their messages.
	Commits []string
	// From is a tree or commit that has already left. No secret that it holds is reported.
	From string
	// To, if set, is a tree or commit that is searched for what it adds to From.
	To string
	// Texts leave with the work, such as the message of a commit that is yet to be made.
	Texts []Text
}

// Text is a commit message, or a pull request's title and body.
type Text struct {
	In   task.SecretPlace
	Text string
}

// Outgoing returns the first [MostSecrets] secrets that the work would publish.
// After an error, nothing is known to be safe.
func (s *Scanner) Outgoing(ctx context.Context, repo *worktree.Repo, o Outgoing) ([]task.Secret, error) {
	run := &outgoingScan{Scanner: s, repo: repo, inBlob: map[string][]match{}}
	if err := run.all(ctx, o); err != nil {
		return nil, fmt.Errorf("the work could not be searched for secrets: %w", err)
	}
	var secrets []task.Secret
	for _, f := range run.findings[:min(len(run.findings), MostSecrets)] {
		secrets = append(secrets, task.Secret{ID: s.id(f.value), What: f.what, In: f.in, Path: s.Mask(f.path), Line: f.line, Commit: f.commit})
	}
	return secrets, nil
}

// finding is a match with its place.
type finding struct {
	match
	in           task.SecretPlace
	path, commit string
}

// outgoingScan is one call of Outgoing.
type outgoingScan struct {
	*Scanner
	repo   *worktree.Repo
	reader pieceReader
	// inBlob has the secrets of each blob that was read.
	inBlob   map[string][]match
	matches  int
	findings []finding
}

func (o *outgoingScan) all(ctx context.Context, work Outgoing) error {
	for _, text := range work.Texts {
		if err := o.addText(text.In, "", strings.NewReader(text.Text)); err != nil {
			return err
		}
	}
	var commits []string
	err := o.repo.ReadMessages(ctx, work.Commits, func(commit string, message io.Reader) error {
		commits = append(commits, commit)
		return o.addText(task.SecretInCommitMessage, commit, message)
	})
	if err != nil {
		return err
	}
	changes, err := o.repo.BlobsOfCommits(ctx, commits)
	if err != nil {
		return err
	}
	var overall []worktree.BlobChange
	if work.To != "" {
		if overall, err = o.repo.BlobsBetween(ctx, work.From, work.To); err != nil {
			return err
		}
	}
	if err := o.addFiles(ctx, append(changes, overall...)); err != nil {
		return err
	}
	if len(o.findings) == 0 || work.From == "" {
		return nil
	}
	if err := o.dropMoved(ctx, overall); err != nil {
		return err
	}
	return o.dropHeld(ctx, work.From)
}

func (o *outgoingScan) scanCounted(path string, contents io.Reader) ([]match, error) {
	found, err := o.scan(&o.reader, path, contents)
	o.matches += len(found)
	if o.matches > mostMatches {
		return nil, fmt.Errorf("its files hold more than %d likely secrets; leave out the file of keys, or squash the commits", mostMatches)
	}
	return found, err
}

func (o *outgoingScan) addText(in task.SecretPlace, commit string, text io.Reader) error {
	found, err := o.scanCounted("", text)
	for _, m := range found {
		o.findings = append(o.findings, finding{match: m, in: in, commit: commit})
	}
	return err
}

// blobSet lists blobs to read, each with the path that chooses its rules.
type blobSet struct {
	ids    []string
	pathOf map[string]string
}

func (b *blobSet) add(path string, ids ...string) {
	if b.pathOf == nil {
		b.pathOf = map[string]string{}
	}
	for _, id := range ids {
		other, listed := b.pathOf[id]
		if !listed {
			b.ids = append(b.ids, id)
		}
		// Of a blob's names, one outside the fixtures counts.
		if !listed || other != path && isFixture(other) {
			b.pathOf[id] = path
		}
	}
}

// read scans the blobs that have not been read yet.
func (o *outgoingScan) read(ctx context.Context, blobs blobSet) error {
	unread := slices.DeleteFunc(blobs.ids, func(id string) bool {
		_, done := o.inBlob[id]
		return done
	})
	return o.repo.ReadBlobs(ctx, unread, func(id string, contents io.Reader) (err error) {
		o.inBlob[id], err = o.scanCounted(blobs.pathOf[id], contents)
		return err
	})
}

// addFiles finds the secrets that each change brings to its file.
func (o *outgoingScan) addFiles(ctx context.Context, changes []worktree.BlobChange) error {
	changes = slices.DeleteFunc(slices.Clone(changes), func(c worktree.BlobChange) bool { return c.Blob == "" })
	var newer, older blobSet
	for _, change := range changes {
		newer.add(change.Path, change.Blob)
	}
	if err := o.read(ctx, newer); err != nil {
		return err
	}
	for _, change := range changes {
		if o.inBlob[change.Blob] != nil {
			older.add(change.Path, change.Before...)
		}
	}
	if err := o.read(ctx, older); err != nil {
		return err
	}
	type place struct{ value, path, commit string }
	reported := map[place]bool{}
	for _, change := range changes {
		had := o.valuesIn(change.Before)
		for _, m := range slices.Concat(o.inName(change), o.inBlob[change.Blob]) {
			if had[m.value] || reported[place{m.value, change.Path, change.Commit}] {
				continue
			}
			if len(o.findings) > mostMatches {
				return fmt.Errorf("its files hold more than %d likely secrets; leave out the file of keys", mostMatches)
			}
			reported[place{m.value, change.Path, change.Commit}] = true
			// The change between the two trees has no commit, and comes last.
			reported[place{m.value, change.Path, ""}] = true
			o.findings = append(o.findings, finding{m, task.SecretInFile, change.Path, change.Commit})
		}
	}
	return nil
}

// inName returns the secrets in the name of a new file.
func (o *outgoingScan) inName(change worktree.BlobChange) []match {
	if change.Before != nil {
		return nil
	}
	found := o.find(change.Path, []byte(change.Path), 0, len(change.Path))
	for i := range found {
		found[i].line = 0
	}
	return found
}

func (o *outgoingScan) valuesIn(blobs []string) map[string]bool {
	values := map[string]bool{}
	for _, blob := range blobs {
		for _, m := range o.inBlob[blob] {
			values[m.value] = true
		}
	}
	return values
}

// dropMoved drops the secrets of the base's files that the work changes or
// deletes. That settles a renamed folder without a search of the whole base.
func (o *outgoingScan) dropMoved(ctx context.Context, overall []worktree.BlobChange) error {
	var older blobSet
	var ids []string
	for _, change := range overall {
		older.add(change.Path, change.Before...)
		ids = append(ids, change.Before...)
	}
	err := o.read(ctx, older)
	o.drop(o.valuesIn(ids))
	return err
}

// dropHeld drops the secrets that any file of the base holds, such as .env.example.
func (o *outgoingScan) dropHeld(ctx context.Context, base string) error {
	wanted := map[string][]string{}
	for _, f := range o.findings {
		if len(wanted) < mostLookups {
			wanted[f.value] = f.parts
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	held := map[string]bool{}
	err := o.repo.ReadTree(ctx, base, func(_ string, contents io.Reader) error {
		return o.reader.read(contents, func(p piece) {
			for value, parts := range wanted {
				if holdsAll(p.text, parts) {
					held[value] = true
					delete(wanted, value)
				}
			}
		})
	})
	o.drop(held)
	return err
}

func (o *outgoingScan) drop(values map[string]bool) {
	o.findings = slices.DeleteFunc(o.findings, func(f finding) bool { return values[f.value] })
}
