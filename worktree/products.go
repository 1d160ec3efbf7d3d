package worktree

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"drover/convoy/task"
)

// productsFile notes a worktree's products. It goes when the worktree does.
const productsFile = "drover-extras"

// A product is an extra that one of Drover's own steps made: the copying, the set-up or a check.
type product struct {
	stamp string
	// checked is the tree that the check ran on, and "" for a product of preparing the worktree.
	checked string
}

func (p Place) products() map[string]product {
	products := map[string]product{}
	for fields := range slices.Chunk(readList(filepath.Join(p.worktreeState.gitDir, productsFile)), 2) {
		stamp, checked, _ := strings.Cut(fields[len(fields)-1], " ")
		products[fields[0]] = product{stamp: stamp, checked: checked}
	}
	return products
}

func (p Place) writeProducts(products map[string]product) error {
	fields := make([]string, 0, 2*len(products))
	for name, made := range products {
		fields = append(fields, name, made.stamp+" "+made.checked)
	}
	return writeList(filepath.Join(p.worktreeState.gitDir, productsFile), fields)
}

// Inventory is what a worktree held at one moment, besides its tree.
type Inventory struct {
	place    Place
	tree     string
	inTree   treePaths
	extras   map[string]extra
	products map[string]product
}

// Inventory lists what the worktree holds besides tree, which is that of its files now.
func (p Place) Inventory(ctx context.Context, tree string) (Inventory, error) {
	return p.beginSearch(ctx).inventory(ctx, tree)
}

// Outdated reports whether the copying or the set-up has made anything since the inventory was taken.
func (v Inventory) Outdated() bool { return !maps.Equal(v.products, v.place.products()) }

// foreign reports whether an extra was written by anyone but Drover's own steps.
func (v Inventory) foreign(name string) bool {
	found, present := v.extras[name]
	return present && v.products[name].stamp != found.stamp
}

// NoteChecks records what the checks have made since the inventory was taken, and returns the inventory as it is now.
func (v Inventory) NoteChecks(ctx context.Context) (Inventory, error) {
	return v.noteProducts(ctx, v.tree)
}

func (v Inventory) noteProducts(ctx context.Context, checked string) (Inventory, error) {
	after, err := v.place.beginSearch(ctx).inventoryBeside(v.tree, v.inTree)
	if err != nil {
		return Inventory{}, err
	}
	now := after.extras
	products := maps.Clone(v.products)
	for name := range v.extras {
		if _, still := now[name]; !still {
			delete(products, name)
		}
	}
	for name, found := range now {
		// A file that a turn wrote stays the turn's, even if a step writes to it too.
		if found.stamp != v.extras[name].stamp && !v.foreign(name) {
			products[name] = product{stamp: found.stamp, checked: checked}
		}
	}
	after.products = products
	if maps.Equal(products, v.products) {
		return after, nil
	}
	return after, v.place.writeProducts(products)
}

// Clean reports whether a new worktree of the same tree, once prepared, would
// show a check the same files. Only then does a result here prove the tree.
func (v Inventory) Clean(ctx context.Context) (bool, error) {
	for name := range v.extras {
		if v.foreign(name) {
			return false, nil
		}
	}
	earlierTrees := map[string]bool{}
	for name, made := range v.products {
		_, present := v.extras[name]
		if !present && made.checked == "" && !exists(filepath.Join(v.place.worktreeState.path, name)) {
			return false, nil
		}
		if present && made.checked != "" {
			earlierTrees[made.checked] = true
		}
	}
	// Build tools notice an edited source, but the output of a deleted one stays and goes on working.
	for earlier := range earlierTrees {
		_, deleted, err := v.place.repo.Compare(ctx, v.tree, earlier)
		if err != nil || len(deleted) > 0 {
			return false, ctx.Err() // A tree that Git has pruned shows nothing either way.
		}
	}
	return true, nil
}

// The files of one folder are listed one by one up to mostUnfolded, and a list has mostEntries.
const (
	mostUnfolded = 5
	mostEntries  = 200
)

// LeftOut lists the extras that are not Drover's own. What may be work comes first.
func (v Inventory) LeftOut() (left task.LeftOut) {
	attachments := filepath.Base(v.place.w.Attachments)
	byTop := map[string][]string{}
	for name, found := range v.extras {
		if v.foreign(name) && found.stamp != emptyFolder && found.top != attachments {
			byTop[found.top] = append(byTop[found.top], name)
			left.Files++
		}
	}
	for top, names := range byTop {
		left.Entries = append(left.Entries, fold(top, names)...)
	}
	slices.SortFunc(left.Entries, func(a, b task.LeftOutEntry) int {
		switch {
		case a.FromATool() == b.FromATool():
			return cmp.Compare(a.Path, b.Path)
		case a.FromATool():
			return 1
		}
		return -1
	})
	left.Entries = left.Entries[:min(len(left.Entries), mostEntries)]
	return left
}

// fold returns the entries for the files at or under top.
func fold(top string, names []string) (entries []task.LeftOutEntry) {
	if holdsRepository(names) || len(names) > mostUnfolded {
		folder := commonFolder(top, names)
		return []task.LeftOutEntry{{Path: folder + "/", Files: len(names), Repository: slices.Contains(names, folder+"/.git")}}
	}
	for _, name := range names {
		entries = append(entries, task.LeftOutEntry{Path: name, Files: 1})
	}
	return entries
}

func holdsRepository(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return path.Base(name) == ".git" })
}

func isToolFolder(name string) bool { return task.LeftOutEntry{Path: name}.FromATool() }

// commonFolder returns the deepest folder, at or under top, that holds all the files.
func commonFolder(top string, names []string) string {
	folder := path.Dir(names[0])
	for _, name := range names {
		for len(folder) > len(top) && !strings.HasPrefix(name, folder+"/") {
			folder = path.Dir(folder)
		}
	}
	return folder
}

// Prepared reports whether Prepare has succeeded here with this recipe.
func (p Place) Prepared(recipe string) bool {
	return readLine(p.worktreeState.gitDir, preparedFile) == recipe
}

// Prepare runs the copying and the set-up, and notes their success and their products.
// steps is nil if there are none.
func (p Place) Prepare(ctx context.Context, recipe string, steps func() error) error {
	note := filepath.Join(p.worktreeState.gitDir, preparedFile)
	if err := os.RemoveAll(note); err != nil {
		return err
	}
	if steps != nil {
		if err := p.runNotingProducts(ctx, steps); err != nil {
			return err
		}
	}
	return os.WriteFile(note, []byte(recipe), 0o644)
}

func (p Place) runNotingProducts(ctx context.Context, steps func() error) error {
	// Any tree will do for finding what the steps change, and the base needs no snapshot.
	before, err := p.Inventory(ctx, p.w.BaseCommit)
	if err != nil {
		return err
	}
	failure := steps()
	// A set-up that fails or is stopped has made its files all the same.
	_, err = before.noteProducts(context.WithoutCancel(ctx), "")
	return cmp.Or(failure, err)
}

// DropReproducible deletes the extras that Drover's own steps would bring again: copies
// that still equal the checkout's, and what the set-up made, with whatever the checks added
// to its folders. What it cannot delete stays like any ignored file.
//
// A tool's folder that the set-up or a check filled, such as node_modules, goes even if someone
// else wrote there too. It first has setAside move their files out.
func (v Inventory) DropReproducible(setAside func(paths []string) error) {
	p := v.place
	root, err := os.OpenRoot(p.worktreeState.path)
	if err != nil {
		return
	}
	defer root.Close()
	differs := map[string]bool{}
	for _, name := range p.repo.copies(p.worktreeState) {
		if sameContent(filepath.Join(p.worktreeState.path, name), filepath.Join(p.repo.path, name)) {
			_ = root.Remove(name)
		} else {
			differs[name] = true
		}
	}
	// A folder goes whole or not at all, since half of node_modules would break the next set-up.
	made := map[string]bool{}
	written := map[string][]string{}
	for name, found := range v.extras {
		switch {
		case found.stamp == emptyFolder && v.foreign(name):
		case v.foreign(name) || differs[name]:
			written[found.top] = append(written[found.top], name)
		case v.products[name].checked == "" || isToolFolder(found.top):
			made[found.top] = true
		}
	}
	for top := range made {
		others := written[top]
		if len(others) > 0 {
			if holdsRepository(others) || !isToolFolder(top) || setAside(others) != nil {
				continue
			}
		}
		_ = root.RemoveAll(top)
	}
}
