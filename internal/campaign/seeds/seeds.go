// Package seeds reads the inputs that a search starts from.
//
//	set := seeds.NewSet(1 << 20)
//	err := set.AddPath("corpus")
//	options.Seeds = set.Inputs()
//
// A folder is taken as people keep it: with subfolders, links, copies, empty files and files
// that are far too long. What cannot be used is left out and counted, for [Set.Notices] to tell.
package seeds

import (
	"bytes"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/colorgo/colorgo/internal/campaign/output"
	"github.com/colorgo/colorgo/internal/input"
)

// MaxTotalSize bounds the bytes in a [Set].
const MaxTotalSize = 512 << 20

// ErrTooLong is the error for a file that was named by itself and is longer than an input may be.
var ErrTooLong = errors.New("it is too long")

var errFull = errors.New("the set is full")

// Set gathers distinct inputs, in the order they are added.
type Set struct {
	// Format says what parts the inputs have. Set it before adding any.
	Format input.Format

	maxLength, room int
	inputs          [][]byte
	hashes          map[uint64]bool
	seed            maphash.Seed
	// folders holds the device and inode of each one entered, since links can form loops.
	folders map[[2]uint64]bool

	tooLong, unreadable, malformed, noRoom omissions
}

// omissions counts the inputs that were left out for one reason.
type omissions struct {
	count int
	first string
}

func (o *omissions) add(name string) {
	if o.count++; o.count == 1 {
		o.first = name
	}
}

// NewSet returns an empty set of inputs that are at most maxLength bytes long.
func NewSet(maxLength int) *Set {
	return &Set{
		maxLength: maxLength, room: MaxTotalSize,
		hashes: map[uint64]bool{}, seed: maphash.MakeSeed(), folders: map[[2]uint64]bool{},
	}
}

// Inputs returns the inputs so far.
func (s *Set) Inputs() [][]byte { return s.inputs }

// Add adds inputs that are already in memory, in their flat form. origin is what a notice calls them.
func (s *Set) Add(origin string, inputs ...[]byte) {
	for _, input := range inputs {
		hash := maphash.Bytes(s.seed, input)
		if err := s.fits(int64(len(input))); err != nil && !s.hashes[hash] {
			s.omit(origin, err)
		} else if !s.hashes[hash] {
			s.hashes[hash] = true
			s.inputs, s.room = append(s.inputs, input), s.room-len(input)
		}
	}
}

// AddPath adds a file, the inputs in a search's output folder, or else the files under a folder in the order of their names.
func (s *Set) AddPath(path string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
	case !info.IsDir():
		err = s.addFile(path, info)
	case output.IsFolder(path):
		err = s.addOutput(path)
	default:
		err = s.addFolder(path, info)
	}
	if errors.Is(err, errFull) {
		s.omit(path, err)
		return nil
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}

func (s *Set) addOutput(dir string) error {
	saved, err := output.Read(dir)
	if err != nil {
		return err
	}
	inputs, err := saved.Inputs(s.Format.Layout)
	s.Add("an input of "+dir, inputs...)
	return err
}

func (s *Set) addFolder(dir string, info fs.FileInfo) error {
	stat := info.Sys().(*syscall.Stat_t)
	identity := [2]uint64{stat.Dev, stat.Ino}
	if s.folders[identity] {
		return nil
	}
	s.folders[identity] = true
	entries, err := os.ReadDir(dir)
	if s.isInput(entries) {
		return s.addParts(dir)
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if err := s.addEntry(path); err != nil {
			s.omit(path, err)
		}
	}
	return err
}

// addEntry passes over pipes and devices, which could block for ever, and over folders
// that hold a tool's state: hidden ones such as .git, and our own output.
func (s *Set) addEntry(path string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case info.Mode().IsRegular():
		return s.addFile(path, info)
	case info.IsDir() && !strings.HasPrefix(filepath.Base(path), ".") && !output.IsFolder(path):
		return s.addFolder(path, info)
	}
	return nil
}

func (s *Set) addFile(path string, info fs.FileInfo) error {
	if err := s.fits(info.Size()); err != nil {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	// The size is only a guess: that of a pipe is zero.
	buffer := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err := buffer.ReadFrom(io.LimitReader(file, int64(s.maxLength)+1)); err != nil {
		return err
	}
	if err := s.fits(int64(buffer.Len())); err != nil {
		return err
	}
	s.Add(path, s.Adopt(buffer.Bytes())...)
	return nil
}

func (s *Set) fits(length int64) error {
	switch {
	case length > int64(s.maxLength):
		return ErrTooLong
	case length > int64(s.room):
		return errFull
	}
	return nil
}

func (s *Set) omit(name string, reason error) {
	switch {
	case errors.Is(reason, ErrTooLong):
		s.tooLong.add(name)
	case errors.Is(reason, errFull):
		s.noRoom.add(name)
	case errors.As(reason, new(badParts)):
		s.malformed.add(name + " (" + reason.Error() + ")")
	default:
		s.unreadable.add(name)
	}
}

// Notices has a sentence for each reason that left inputs out.
func (s *Set) Notices() (notices []string) {
	tell := func(o omissions, reason string) {
		if o.count == 1 {
			notices = append(notices, fmt.Sprintf("left out %s: %s", o.first, reason))
		} else if o.count > 1 {
			notices = append(notices, fmt.Sprintf("left out %s and %d more: %s", o.first, o.count-1, reason))
		}
	}
	tell(s.tooLong, fmt.Sprintf("longer than %d bytes", s.maxLength))
	tell(s.unreadable, "not readable")
	tell(s.malformed, "not a valid input")
	tell(s.noRoom, fmt.Sprintf("the seeds may total %d MiB", MaxTotalSize>>20))
	return notices
}
