package sinew_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const modulePath = "github.com/sinew/sinew"

// importRules gives the packages that each directory, and those below it, may import besides its own and internal/core.
// The longest matching directory applies. A final slash takes in the packages below one.
var importRules = func() map[string]string {
	const (
		data   = "asset components systems internal/scene internal/posetable "
		public = ". asset components ecs gpu loaders window systems systems/ "
	)
	return map[string]string{
		".":                   data + "ecs gpu systems/ internal/extract internal/lighting internal/visibility",
		"asset":               "shaders internal/kernel internal/rig",
		"components":          "asset internal/kernel",
		"ecs":                 "",
		"gpu":                 "internal/browser internal/wgpulib",
		"gpu/internal/driver": "",
		"loaders":             "asset shaders internal/browser internal/wgsl",
		"loaders/internal":    "",
		"shaders":             "",
		"window":              "gpu internal/browser",

		"systems":           "asset components",
		"systems/animation": data + "internal/extract internal/hierarchy internal/kernel internal/rig",
		"systems/skinning":  data + "internal/kernel",
		"systems/procgen":   data + "gpu loaders shaders internal/kernel internal/wgsl",
		"systems/raycast":   data + "internal/geometry/ internal/kernel internal/rig",
		"systems/render":    data + "gpu shaders internal/geometry/ internal/kernel internal/lighting internal/lod internal/rig internal/wgsl",

		"internal/browser":     "",
		"internal/website":     "internal/browser",
		"internal/browsertest": public + "internal/website",

		"internal/core":       "",
		"internal/extract":    data + "ecs",
		"internal/geometry":   "asset components",
		"internal/hierarchy":  data,
		"internal/kernel":     "",
		"internal/lighting":   data,
		"internal/posetable":  "asset internal/kernel internal/rig",
		"internal/rig":        "internal/kernel",
		"internal/scene":      data + "internal/lod",
		"internal/lod":        "asset internal/geometry/ internal/kernel internal/rig",
		"internal/visibility": data + "internal/lighting internal/lod",
		"internal/wgpulib":    "",
		"internal/wgsl":       "shaders",
		"internal/demo":       public + "internal/extract internal/kernel internal/scene internal/testutil/gltftest",
		"internal/testutil":   public + "internal/",
		"internal/tools":      public + "examples internal/demo/",

		"bench":    "",
		"cmd":      public + "internal/demo/ internal/website internal/wgpulib",
		"examples": public,
	}
}()

// dependencyImporters gives the directories that may import each confined dependency.
var dependencyImporters = map[string]string{
	"purego": "gpu/internal/native window/internal/cocoa internal/testutil/gputest", "glfw": "window", "gopher-lua": "systems/procgen/lua",
	"chromedp": "internal/browsertest",
}

func isImportAllowed(directory, imported string) bool {
	owner := directory
	for _, found := importRules[owner]; !found; _, found = importRules[owner] {
		owner = path.Dir(owner)
	}
	// A package below systems/ is another system, and a new top-level or internal one needs a rule of its own.
	isOwn := owner != "systems" && strings.HasPrefix(imported+"/", owner+"/")
	return (owner != "." || directory == ".") && (isOwn || slices.ContainsFunc(strings.Fields("internal/core/ "+importRules[owner]), func(allowed string) bool {
		return imported == allowed || strings.HasSuffix(allowed, "/") && strings.HasPrefix(imported, allowed)
	}))
}

func TestImportsFollowTheLayout(t *testing.T) {
	importCount := 0
	requireNoError(t, filepath.WalkDir(".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() && entry.Name() == "testdata" {
			return fs.SkipDir
		}
		if !strings.HasSuffix(file, ".go") || strings.HasSuffix(file, "_test.go") {
			return nil
		}
		directory := filepath.ToSlash(filepath.Dir(file))
		for _, spec := range must(parser.ParseFile(token.NewFileSet(), file, nil, parser.ImportsOnly)).Imports {
			imported := must(strconv.Unquote(spec.Path.Value))
			if local, isLocal := strings.CutPrefix(imported, modulePath); isLocal {
				if importCount++; !isImportAllowed(directory, path.Clean("."+local)) {
					t.Errorf("%s imports %s, which the rule for its directory does not allow", file, imported)
				}
			}
			for dependency, importers := range dependencyImporters {
				isImporter := func(importer string) bool { return strings.HasPrefix(directory+"/", importer+"/") }
				if strings.Contains(imported, dependency) && !slices.ContainsFunc(strings.Fields(importers), isImporter) {
					t.Errorf("%s imports %s, expected only %s to", file, imported, importers)
				}
			}
		}
		return nil
	}))
	if importCount == 0 {
		t.Error("no imports were checked")
	}
	for _, forbidden := range [][2]string{{"systems/animation", "gpu"}, {"systems/skinning", "systems/animation"}, {"internal/new", "asset"}, {"examples/first", "internal/scene"}} {
		if isImportAllowed(forbidden[0], forbidden[1]) {
			t.Errorf("the rules let %s import %s", forbidden[0], forbidden[1])
		}
	}
}
