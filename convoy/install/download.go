package install

import (
	"archive/tar"
	"bufio"
	"compress/gzip"
	"context"
	"crypto/sha512"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/natefinch/atomic"

	"drover/agents/proc"
	"drover/availability"
	"drover/convoy/task"
)

const (
	// Timeout bounds a whole installation.
	Timeout     = 30 * time.Minute
	maxManifest = 64 << 10
	maxProgram  = 2 << 30
	stagePrefix = ".drover-download-"
)

type manifest struct {
	Version string `json:"version"`
	URL     string `json:"url"`
	SHA512  string `json:"sha512"`
}

// checkAddress refuses one on whose way the checksum could be changed.
func checkAddress(text string) error {
	address, err := url.Parse(text)
	if err != nil || address.Scheme != "https" && (address.Scheme != "http" || !net.ParseIP(address.Hostname()).IsLoopback()) {
		return task.Refuse(task.CodeInvalid, "Drover downloads programs only over HTTPS, and %q is no such address.", task.OneLine(text, 200))
	}
	return nil
}

func (a Agent) get(ctx context.Context, address string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err = errors.Join(err, checkAddress(address)); err != nil {
		return nil, err
	}
	request.Close = true
	// The checksum is that of the file as it is published.
	request.Header.Set("Accept-Encoding", "identity")
	client := http.Client{Transport: a.Env.Transport(), CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		if len(earlier) > 10 {
			return errors.New("too many redirects")
		}
		return checkAddress(next.URL.String())
	}}
	reply, err := client.Do(request)
	if cause, unreached := errors.AsType[*net.OpError](err); unreached {
		return nil, fmt.Errorf("%s could not be reached over your network or proxy (%w)", request.URL.Host, cause.Err)
	}
	if err == nil && reply.StatusCode != http.StatusOK {
		return nil, errors.Join(fmt.Errorf("%s answered %s", address, reply.Status), reply.Body.Close())
	}
	return reply, err
}

// Download carries out a plan that has a manifest. Until its last step, which is
// one rename, the target is untouched. say is given a line at each step.
func (a Agent) Download(ctx context.Context, plan task.InstallPlan, say func(string)) error {
	release, err := a.readManifest(ctx, plan.Manifest)
	if err != nil {
		return err
	}
	say("The newest release is " + task.OneLine(release.Version, 40) + ".")
	if plan.Update && release.Version != "" && release.Version == a.Found.Version {
		return nil
	}
	stage, err := makeStage(filepath.Dir(plan.Target))
	if err != nil {
		return fmt.Errorf("its folder cannot be written to: %w", err)
	}
	defer os.RemoveAll(stage)
	download := filepath.Join(stage, "download")
	program := filepath.Join(stage, filepath.Base(plan.Target))
	if err := a.fetch(ctx, release, download, say); err != nil {
		return err
	}
	say("Its SHA-512 matches the published one.")
	if err := a.unpack(download, program); err != nil {
		return fmt.Errorf("the download cannot be unpacked: %w", err)
	}
	if err := a.try(ctx, program); err != nil {
		return err
	}
	say("It starts, and is " + a.Name + ". Moving it to " + plan.Target + ".")
	return atomic.ReplaceFile(program, plan.Target)
}

func (a Agent) readManifest(ctx context.Context, address string) (m manifest, _ error) {
	reply, err := a.get(ctx, address)
	if err != nil {
		return m, err
	}
	defer reply.Body.Close()
	err = json.NewDecoder(io.LimitReader(reply.Body, maxManifest)).Decode(&m)
	m.SHA512 = strings.TrimSpace(m.SHA512)
	if err != nil || len(m.SHA512) != 2*sha512.Size {
		return m, errors.New("the manifest is not JSON with a url and a sha512")
	}
	return m, nil
}

// makeStage makes a folder beside the target, so that a rename can reach it,
// and clears away any that a crash left.
func makeStage(folder string) (string, error) {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return "", err
	}
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasPrefix(entry.Name(), stagePrefix) && time.Since(info.ModTime()) > Timeout {
			_ = os.RemoveAll(filepath.Join(folder, entry.Name()))
		}
	}
	return os.MkdirTemp(folder, stagePrefix)
}

func (a Agent) fetch(ctx context.Context, release manifest, to string, say func(string)) error {
	say("Downloading " + task.OneLine(release.URL, 300))
	reply, err := a.get(ctx, release.URL)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	sum := sha512.New()
	if err := save(to, io.TeeReader(reply.Body, io.MultiWriter(sum, &progress{say: say, total: reply.ContentLength, last: time.Now()})), 0o600); err != nil {
		return fmt.Errorf("the download broke off: %w", err)
	}
	if !strings.EqualFold(hex.EncodeToString(sum.Sum(nil)), release.SHA512) {
		return errors.New("the download's SHA-512 is not the published one")
	}
	return nil
}

// progress says how much has arrived, once a second.
type progress struct {
	say         func(string)
	done, total int64
	last        time.Time
}

func (p *progress) Write(data []byte) (int, error) {
	p.done += int64(len(data))
	if time.Since(p.last) >= time.Second {
		line := task.Bytes(p.done)
		p.last = time.Now()
		if p.total > 0 {
			line += " of " + task.Bytes(p.total)
		}
		p.say(line)
	}
	return len(data), nil
}

// save syncs the file, so that no power cut after the rename leaves half a program.
func save(to string, content io.Reader, mode os.FileMode) error {
	file, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	size, err := io.Copy(file, io.LimitReader(content, maxProgram))
	if size == maxProgram {
		err = errors.New("it is over 2 GiB")
	}
	return errors.Join(err, file.Sync(), file.Close())
}

// unpack takes the program out of a .tar.gz, or takes the download as it is. No name in an archive becomes a path.
func (a Agent) unpack(download, to string) error {
	file, err := os.Open(download)
	if err != nil {
		return err
	}
	defer file.Close()
	content := bufio.NewReader(file)
	if magic, _ := content.Peek(2); string(magic) != "\x1f\x8b" {
		return save(to, content, 0o755)
	}
	unzipped, err := gzip.NewReader(content)
	if err != nil {
		return err
	}
	for archive := tar.NewReader(unzipped); ; {
		switch header, err := archive.Next(); {
		case errors.Is(err, io.EOF):
			return fmt.Errorf("it holds no file called %s", a.Release.File)
		case err != nil:
			return err
		case header.Typeflag == tar.TypeReg && path.Base(header.Name) == a.Release.File:
			return save(to, archive, 0o755)
		}
	}
}

// try starts the new program as a check would, so that one for another system replaces nothing.
func (a Agent) try(ctx context.Context, program string) error {
	ctx, cancel := context.WithTimeout(ctx, availability.Timeout)
	defer cancel()
	spec := proc.Spec{Path: program, Args: []string{"--help"}, Dir: filepath.Dir(program), Env: a.Env}
	help, err := proc.Capture(ctx, spec)
	// A child that was forked while the file was being written holds it open for a moment.
	for errors.Is(err, syscall.ETXTBSY) && ctx.Err() == nil {
		time.Sleep(10 * time.Millisecond)
		help, err = proc.Capture(ctx, spec)
	}
	text := string(help.Stdout) + string(help.Stderr)
	switch {
	case err != nil:
		return fmt.Errorf("the new program does not start here: %w", err)
	case help.Code != 0 || slices.ContainsFunc(a.Identity, func(sign string) bool { return !strings.Contains(text, sign) }):
		return fmt.Errorf("the new program does not answer --help as %s does", a.Name)
	}
	return nil
}
