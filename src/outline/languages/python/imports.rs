//! What Python's import statements bind, and which files they lead to.
//!
//! The module search path is not known, so a module is looked for by the end of its path, anywhere in the root.

use tree_sitter::Node;

use crate::base::path::RelPath;
use crate::outline::names::{
    Builder, Expr, Importer, Meaning, Namespaces, NodeExt, Origin, ScopeId, UseKind, WordList,
};

const STANDARD_MODULES: WordList = WordList(
    "abc aifc annotationlib argparse array ast asynchat asyncio asyncore atexit audioop base64 bdb binascii bisect \
    builtins bz2 cProfile calendar cgi cgitb chunk cmath cmd code codecs codeop collections colorsys compileall \
    compression concurrent configparser contextlib contextvars copy copyreg crypt csv ctypes curses dataclasses \
    datetime dbm decimal difflib dis distutils doctest email encodings ensurepip enum errno faulthandler fcntl \
    filecmp fileinput fnmatch fractions ftplib functools gc genericpath getopt getpass gettext glob graphlib grp \
    gzip hashlib heapq hmac html http imaplib imghdr imp importlib inspect io ipaddress itertools json keyword \
    lib2to3 linecache locale logging lzma mailbox mailcap marshal math mimetypes mmap modulefinder msilib msvcrt \
    multiprocessing netrc nis nntplib nt ntpath nturl2path numbers opcode operator optparse os ossaudiodev pathlib \
    pdb pickle pickletools pipes pkgutil platform plistlib poplib posix posixpath pprint profile pstats pty pwd \
    py_compile pyclbr pydoc pyexpat queue quopri random re readline reprlib resource rlcompleter runpy sched secrets \
    select selectors shelve shlex shutil signal site smtpd smtplib sndhdr socket socketserver spwd sqlite3 \
    sre_compile sre_constants sre_parse ssl stat statistics string stringprep struct subprocess sunau symtable sys \
    sysconfig syslog tabnanny tarfile telnetlib tempfile termios textwrap threading time timeit tkinter token \
    tokenize tomllib trace traceback tracemalloc tty turtle types typing unicodedata unittest urllib uu uuid venv \
    warnings wave weakref webbrowser winreg winsound wsgiref xdrlib xml xmlrpc zipapp zipfile zipimport zlib \
    zoneinfo __future__",
);
const BUILT_INS: WordList = WordList(
    "ArithmeticError AssertionError AttributeError BaseException BaseExceptionGroup BlockingIOError BrokenPipeError \
    BufferError BytesWarning ChildProcessError ConnectionAbortedError ConnectionError ConnectionRefusedError \
    ConnectionResetError DeprecationWarning EOFError Ellipsis EncodingWarning EnvironmentError Exception \
    ExceptionGroup FileExistsError FileNotFoundError FloatingPointError FutureWarning GeneratorExit IOError \
    ImportError ImportWarning IndentationError IndexError InterruptedError IsADirectoryError KeyError \
    KeyboardInterrupt LookupError MemoryError ModuleNotFoundError NameError NotADirectoryError NotImplemented \
    NotImplementedError OSError OverflowError PendingDeprecationWarning PermissionError ProcessLookupError \
    RecursionError ReferenceError ResourceWarning RuntimeError RuntimeWarning StopAsyncIteration StopIteration \
    SyntaxError SyntaxWarning SystemError SystemExit TabError TimeoutError TypeError UnboundLocalError \
    UnicodeDecodeError UnicodeEncodeError UnicodeError UnicodeTranslateError UnicodeWarning UserWarning ValueError \
    Warning ZeroDivisionError abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable chr \
    classmethod compile complex delattr dict dir divmod enumerate eval exec filter float format frozenset getattr \
    globals hasattr hash hex id input int isinstance issubclass iter len list locals map max memoryview min next \
    object oct open ord pow print property range repr reversed round set setattr slice sorted staticmethod str sum \
    super tuple type vars zip",
);
const MODULE_ENDINGS: [&str; 4] = [".py", ".pyi", "/__init__.py", "/__init__.pyi"];
const MANIFESTS: [&str; 3] = ["pyproject.toml", "requirements.txt", "requirements-dev.txt"];

pub(super) fn declare(file: &mut Builder, statement: Node) {
    let from = statement.field("module_name");
    let module = Expr::Module(file.text_of(from).to_owned());
    if let Some(path) = from {
        note_path(file, path);
    }
    if statement.part_of_kind("wildcard_import").is_some() {
        let scope = file.scope_around(statement);
        file.names[scope].globs.push(module.clone());
    }
    for item in statement.fields("name") {
        let path = item.field("name").unwrap_or(item);
        let alias = item.field("alias");
        let Some(first) = path.first_part() else {
            continue;
        };
        if from.is_some() {
            let imported = file.member(module.clone(), Some(first), Namespaces::ALL);
            import(file, first, alias, imported);
            continue;
        }
        note_path(file, path);
        // `import a.b` binds `a`, and `import a.b as c` binds `a.b`.
        let spelt = if alias.is_some() { path } else { first };
        import(
            file,
            alias.unwrap_or(first),
            None,
            Expr::Module(file.text_of(spelt).to_owned()),
        );
    }
}

/// The scope in which an assignment or an import binds a name. After `global total`, that is the module's.
pub(super) fn binding_scope(file: &Builder, name: Node) -> ScopeId {
    let scope = file.scope_around(name);
    let first = file.names.bound(scope, file.text_of(name)).first();
    match first.map(|id| &file.names[*id].meaning) {
        Some(Meaning::Alias(Expr::Member(holder, _))) => match **holder {
            Expr::Scope(outer) => outer,
            _ => scope,
        },
        _ => scope,
    }
}

fn import(file: &mut Builder, name: Node, alias: Option<Node>, imported: Expr) {
    let local = alias.unwrap_or(name);
    let scope = binding_scope(file, local);
    if scope != file.scope_around(local) {
        file.bind(
            scope,
            file.text_of(local),
            local,
            Namespaces::ALL,
            Meaning::Alias(imported.clone()),
        );
    }
    file.import(name, alias, imported);
}

/// Each name in a module's path refers to the module that the path spells so far.
fn note_path(file: &mut Builder, path: Node) {
    let dotted = path.part_of_kind("dotted_name").unwrap_or(path);
    for name in dotted
        .parts()
        .into_iter()
        .filter(|part| part.kind() == "identifier")
    {
        let spelt = &file.text[path.start_byte()..name.end_byte()];
        file.refer(name, Expr::Module(spelt.to_owned()), UseKind::Import);
    }
}

/// `views` for `app/views.py` and for `app/views/__init__.py`.
pub(super) fn module_word(path: &RelPath) -> Option<String> {
    let path = path.to_os();
    let named = if path.file_stem()? == "__init__" {
        path.parent()?
    } else {
        &path
    };
    Some(named.file_stem()?.to_str()?.to_owned())
}

pub(super) fn find_module(importer: &Importer, specifier: &str) -> Vec<Origin> {
    let tail = specifier.trim_start_matches('.').replace('.', "/");
    let dots = specifier.len() - tail.len();
    if dots == 0 {
        return find_absolute(importer, &tail);
    }
    let package = importer.folder().reach(&"../".repeat(dots - 1));
    module_at(importer, &package.reach(&tail))
}

/// A package is known by its folder.
pub(super) fn find_in_package(importer: &Importer, package: &str, name: &str) -> Vec<Origin> {
    module_at(importer, &RelPath::new(package).reach(name))
}

pub(super) fn find_unbound(_: &Importer, name: &str) -> Vec<Origin> {
    if BUILT_INS.has(name) {
        vec![Origin::Standard("builtins".to_owned())]
    } else {
        Vec::new()
    }
}

/// The module whose path, without an ending, is `stem`: its source, its stub, and its folder of submodules.
fn module_at(importer: &Importer, stem: &RelPath) -> Vec<Origin> {
    let mut found = Vec::new();
    for ending in MODULE_ENDINGS {
        let path = RelPath::default().reach(&format!("{}{ending}", stem.to_argument()));
        if importer.files.exists(&path) {
            found.push(Origin::File(path));
        }
    }
    if importer.files.is_folder(stem) {
        found.push(Origin::Package(
            String::from_utf8_lossy(stem.as_bytes()).into_owned(),
        ));
    }
    found
}

/// A folder that would have to be on the search path for an import to find a module.
struct SearchRoot {
    folder: RelPath,
    /// Whether it has an `__init__.py`. Python does not mind that, but such a folder is seldom on the path.
    is_package: bool,
    /// Whether the importer lies below it, or below the project whose `src` it is.
    is_near: bool,
}

fn find_absolute(importer: &Importer, tail: &str) -> Vec<Origin> {
    let top = tail.split('/').next().unwrap_or(tail);
    let outside = find_outside(importer, top);
    let mut roots = search_roots(importer, tail);
    let mut may_be_outside = false;
    if outside.is_some() {
        // `app/types.py` does not hide the standard library's `types`, nor `app/cache/redis.py` a dependency.
        let is_standard = STANDARD_MODULES.has(top);
        roots.retain(|root| !root.is_package && (root.is_near || !is_standard));
        // One project of a monorepo lists another as a dependency.
        may_be_outside = importer
            .files
            .declaring_package("pyproject.toml", top)
            .is_empty();
        if roots.is_empty() && may_be_outside {
            return Vec::from_iter(outside);
        }
    }
    if roots.iter().any(|root| !root.is_package) {
        roots.retain(|root| !root.is_package || root.is_near);
    }
    let mut found = Vec::new();
    for root in &roots {
        found.extend(module_at(importer, &root.folder.reach(tail)));
    }
    // A namespace package is all the folders of its name.
    if found
        .iter()
        .all(|origin| matches!(origin, Origin::Package(_)))
    {
        // A folder with no `__init__.py` does not hide a package that is installed.
        if may_be_outside {
            found.extend(outside);
        }
        return found;
    }
    // One candidate near the importer is taken to be the one. Without that, only a package with no rival is.
    let near: Vec<_> = roots
        .iter()
        .filter(|root| root.is_near && !root.is_package)
        .collect();
    match (&near[..], &roots[..]) {
        ([only], _) => return module_at(importer, &only.folder.reach(tail)),
        ([], [only])
            if !may_be_outside && (!only.is_package || only.is_near || tail.contains('/')) => {}
        _ => found.push(Origin::Unknown),
    }
    found
}

fn find_outside(importer: &Importer, top: &str) -> Option<Origin> {
    if STANDARD_MODULES.has(top) {
        return Some(Origin::Standard(top.to_owned()));
    }
    let manifests = MANIFESTS
        .iter()
        .flat_map(|name| importer.manifests_above(name));
    for manifest in manifests {
        let mut dependencies = manifest.dependencies.iter();
        if let Some(listed) = dependencies.find(|each| each.imported_as == top.to_lowercase()) {
            return Some(Origin::Dependency(listed.package.clone()));
        }
    }
    None
}

fn search_roots(importer: &Importer, tail: &str) -> Vec<SearchRoot> {
    let files = importer.files;
    let mut folders = Vec::new();
    for ending in MODULE_ENDINGS.into_iter().chain([""]) {
        let end = format!("{tail}{ending}");
        for path in files.ending_in(&end) {
            // With no ending it is a namespace package, which is a folder that holds some Python.
            let has_python = || {
                files
                    .in_folder(path)
                    .iter()
                    .any(|file| file.as_bytes().ends_with(b".py"))
            };
            if ending.is_empty()
                && !(files.is_folder(path) && (files.in_folder(path).is_empty() || has_python()))
            {
                continue;
            }
            folders.push(path.reach(&"../".repeat(end.split('/').count())));
        }
    }
    folders.sort();
    folders.dedup();
    let describe = |folder: RelPath| {
        let is_source_folder = matches!(folder.folder_and_name().1, b"src" | b"lib");
        let project = if is_source_folder {
            folder.folder()
        } else {
            folder.clone()
        };
        SearchRoot {
            is_package: files.exists(&folder.reach("__init__.py")),
            is_near: importer.path.is_within(&project),
            folder,
        }
    };
    folders.into_iter().map(describe).collect()
}
