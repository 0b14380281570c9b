package sarif

import (
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/colorgo/colorgo/internal/target"
)

// Place is a line, by the analyzer's name for its file.
type Place struct {
	File string
	Line int32
}

// run is one analyzer's part of a log.
type run struct {
	object
	// files holds what the run says of each file beside its name.
	files map[string]target.ForeignFile
	// located remembers each file's place in the program, since finding it reads the disk.
	located map[string]located
}

func newRun(o object) *run {
	r := &run{object: o, files: map[string]target.ForeignFile{}, located: map[string]located{}}
	for _, artifact := range o.objects("artifacts") {
		if length, ok := artifact.number("length"); ok {
			file := r.fileOf(artifact.child("location"))
			file.Length = int(length)
			r.files[file.Path] = file
		}
	}
	return r
}

func (r *run) placesOf(locations ...object) []Place {
	var places []Place
	for _, location := range locations {
		physical := location.child("physicalLocation")
		line, ok := physical.child("region").number("startLine")
		if file := r.fileOf(physical.child("artifactLocation")); ok && line > 0 && file.Path != "" {
			places = append(places, Place{File: file.Path, Line: line})
			file.Length = r.files[file.Path].Length
			r.files[file.Path] = file
		}
	}
	return places
}

func (r *run) fileOf(artifact object) target.ForeignFile {
	if artifact.text("uri") == "" {
		artifact = artifact.indexed(r.object, "artifacts").child("location")
	}
	name := decodeURI(artifact.text("uri"))
	if name == "" || target.IsAbsolute(name) {
		return target.ForeignFile{Path: name}
	}
	root := r.base(artifact.text("uriBaseId"))
	root = strings.TrimSuffix(root, "/"+name) // Infer gives the file's whole path as its base
	return target.ForeignFile{Path: path.Join(root, name), Root: root}
}

// base returns the folder that a uriBaseId stands for, as far as the log tells.
func (r *run) base(id string) string {
	const deepest = 16 // bases may refer to each other in a circle
	folder := ""
	for range deepest {
		base := r.child("originalUriBaseIds").child(id)
		if base == nil && target.IsAbsolute(id) {
			return path.Join(id, folder)
		}
		if folder = path.Join(decodeURI(base.text("uri")), folder); base == nil || target.IsAbsolute(folder) {
			break
		}
		id = base.text("uriBaseId")
	}
	return folder
}

var fileScheme = regexp.MustCompile(`^(?i)file:(//(localhost\b)?)?`)

// decodeURI also takes the relative "file:util.c" that Infer writes.
func decodeURI(uri string) string {
	uri = fileScheme.ReplaceAllString(strings.TrimSpace(uri), "")
	if decoded, err := url.PathUnescape(uri); err == nil {
		return decoded
	}
	return uri
}
