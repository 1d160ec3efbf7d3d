package manual

import (
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEveryLinkAndPictureResolves(t *testing.T) {
	t.Parallel()
	for _, p := range manual(t) {
		assert.Empty(t, brokenLinks(t, p), p.path)
	}
}

func TestABrokenLinkIsFound(t *testing.T) {
	t.Parallel()
	p := parse("docs/sample.md", `# A .toml file
[a](#a-toml-file) [b](../README.md#limits) [c](https://example.com/gone.md)
[d](gone.md) [e](#gone) [f](../README.md#gone) ![g](gone.png)`)
	assert.Equal(t, []string{"gone.md: no such file", "#gone: no such heading", "../README.md#gone: no such heading", "gone.png: no such file"}, brokenLinks(t, p))
}

func brokenLinks(t *testing.T, p page) (faults []string) {
	for _, link := range p.links {
		if fault := follow(t, p, link.text); fault != "" {
			faults = append(faults, fmt.Sprintf("%s: %s", link.text, fault))
		}
	}
	return faults
}

func follow(t *testing.T, from page, link string) (fault string) {
	address, err := url.Parse(link)
	if err != nil {
		return err.Error()
	}
	if address.IsAbs() {
		return ""
	}
	target := from
	if address.Path != "" {
		name := path.Join(path.Dir(from.path), address.Path)
		if _, err := fs.Stat(project, name); err != nil {
			return "no such file"
		}
		if address.Fragment != "" {
			target = readPage(t, name)
		}
	}
	if address.Fragment != "" && !slices.Contains(target.anchors, address.Fragment) {
		return "no such heading"
	}
	return ""
}

func TestTheReadmesTableReachesEveryPage(t *testing.T) {
	t.Parallel()
	links := readPage(t, "README.md").links
	listed := slices.Concat(inColumn(links, "manual", 1), inColumn(links, "manual", 2))
	for _, p := range manual(t) {
		if strings.HasPrefix(p.path, "docs/") {
			assert.Contains(t, listed, p.path)
		}
	}
}
