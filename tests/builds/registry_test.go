//go:build real && linux

package builds_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// mirror is the address that the user's settings name. Only the registry's proxy knows it.
const mirror = "http://mirror.test"

// registry serves packages. It is the user's own proxy, so a request reaches it only through the sandbox's.
type registry struct {
	t   *testing.T
	URL string
	// files holds the content of each path.
	files     sync.Map
	downloads atomic.Int32
}

func newRegistry(t *testing.T) *registry {
	r := &registry{t: t}
	server := httptest.NewServer(r)
	t.Cleanup(server.Close)
	r.URL = server.URL
	return r
}

type served struct {
	kind    string
	content []byte
}

const archiveKind = "application/octet-stream"

func (r *registry) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	assert.Empty(r.t, request.Header.Get("Authorization"), "a token was in the sandbox")
	found, known := r.files.Load(request.URL.String())
	if !known {
		http.NotFound(w, request)
		return
	}
	file := found.(served)
	if file.kind == archiveKind {
		r.downloads.Add(1)
	}
	w.Header().Set("Content-Type", file.kind)
	w.Header().Set("Cache-Control", "max-age=3600")
	_, _ = w.Write(file.content)
}

func (r *registry) serve(path, kind string, content []byte) {
	r.files.Store(mirror+path, served{kind, content})
}

func (r *registry) serveJSON(path, format string, args ...any) {
	r.serve(path, "application/json", fmt.Appendf(nil, format, args...))
}

// filesOf takes names and contents in turn.
func filesOf(pairs ...string) fstest.MapFS {
	files := fstest.MapFS{}
	for i := 0; i < len(pairs); i += 2 {
		files[pairs[i]] = &fstest.MapFile{Data: []byte(pairs[i+1]), Mode: 0o644}
	}
	return files
}

func (r *registry) zipped(files fstest.MapFS) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for name, file := range files {
		entry, err := archive.Create(name)
		require.NoError(r.t, err)
		_, err = entry.Write(file.Data)
		require.NoError(r.t, err)
	}
	require.NoError(r.t, archive.Close())
	return out.Bytes()
}

// tarred puts files in a folder of an archive.
func (r *registry) tarred(folder string, files fs.FS) []byte {
	var out bytes.Buffer
	packed, err := gzip.NewWriterLevel(&out, gzip.NoCompression)
	require.NoError(r.t, err)
	archive := tar.NewWriter(packed)
	require.NoError(r.t, fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(files, name)
		require.NoError(r.t, err)
		require.NoError(r.t, archive.WriteHeader(&tar.Header{Name: folder + "/" + name, Mode: 0o644, Size: int64(len(content))}))
		_, err = archive.Write(content)
		return err
	}))
	require.NoError(r.t, archive.Close())
	require.NoError(r.t, packed.Close())
	return out.Bytes()
}

func (r *registry) addNPM(name, version string, files fs.FS) {
	archive := "/npm/" + name + "/-/" + name + "-" + version + ".tgz"
	content := r.tarred("package", files)
	r.serve(archive, archiveKind, content)
	r.serveJSON("/npm/"+name, `{"name": %[1]q, "dist-tags": {"latest": %[2]q}, "versions": {%[2]q: {"name": %[1]q, "version": %[2]q, "dist": {"tarball": %[3]q, "integrity": %[4]q}}}}`,
		name, version, mirror+archive, integrityOf(content))
}

func integrityOf(content []byte) string {
	sum := sha512.Sum512(content)
	return "sha512-" + base64.StdEncoding.EncodeToString(sum[:])
}

func (r *registry) addGoModule(path, source string) {
	goMod := "module " + path + "\n"
	r.serve("/go/"+path+"/@v/v1.0.0.mod", "text/plain", []byte(goMod))
	r.serveJSON("/go/"+path+"/@v/v1.0.0.info", `{"Version": "v1.0.0"}`)
	r.serve("/go/"+path+"/@v/v1.0.0.zip", archiveKind, r.zipped(filesOf(path+"@v1.0.0/go.mod", goMod, path+"@v1.0.0/a.go", source)))
}

func (r *registry) addWheel(name, source string) {
	wheel := name + "-1.0-py3-none-any.whl"
	info := name + "-1.0.dist-info/"
	r.serve("/pypi/"+name+"/", "text/html", fmt.Appendf(nil, `<!DOCTYPE html><a href="/files/%[1]s">%[1]s</a>`, wheel))
	r.serve("/files/"+wheel, archiveKind, r.zipped(filesOf(name+".py", source, info+"RECORD", "",
		info+"METADATA", "Metadata-Version: 2.1\nName: "+name+"\nVersion: 1.0\n", info+"WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")))
}

// addCrate takes a name of four letters or more.
func (r *registry) addCrate(name, source string) {
	crate := r.tarred(name+"-1.0.0", filesOf("Cargo.toml", "[package]\nname = \""+name+"\"\nversion = \"1.0.0\"\n", "src/lib.rs", source))
	r.serveJSON("/cargo/config.json", `{"dl": %q}`, mirror+"/crates")
	r.serveJSON("/cargo/"+name[:2]+"/"+name[2:4]+"/"+name, `{"name": %q, "vers": "1.0.0", "deps": [], "features": {}, "cksum": "%x"}`, name, sha256.Sum256(crate))
	r.serve("/crates/"+name+"/1.0.0/download", archiveKind, crate)
}
