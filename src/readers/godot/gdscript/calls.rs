//! Calls that load, test or write a file.

use super::{LONGEST_EXPRESSION, Script};
use crate::linker::WILDCARD;
use crate::readers::godot::constants::NAME_START;
use crate::readers::godot::facts::{Found, Use};
use crate::readers::godot::names;
use crate::readers::godot::tokens::Token::{End, Mark, Text, Word};

impl Script<'_> {
    pub(super) fn call(&mut self, at: usize, name: &[u8], is_method: bool) {
        let is_loader = !is_method || self.token(at.wrapping_sub(2)) == Word(b"ResourceLoader");
        if let Some(start) = self.written_path(at, name).filter(|_| is_method) {
            return self.path_argument(at, start, Use::Optional);
        }
        let how = match name {
            b"is_plugin_enabled" => {
                if let Text { raw, .. } = self.token(at + 2) {
                    let line = self.line(at);
                    self.facts.add(
                        line,
                        Found::OptionalAddon {
                            folder: &[names::RES, b"addons/", raw, b"/"].concat(),
                        },
                    );
                }
                return;
            }
            b"preload" if !is_method => Use::Preload,
            b"load" | b"load_threaded_request" | b"load_interactive" if is_loader => Use::Load,
            b"change_scene" | b"change_scene_to_file" => Use::Load,
            b"exists" | b"file_exists" => Use::Optional,
            // These start a relative folder at the project, as `load` does.
            b"open" | b"get_files_at" | b"get_directories_at" | b"list_directory" => {
                if let Text { raw, .. } = self.token(at + 2)
                    && !raw.contains(&b':')
                {
                    let line = self.line(at);
                    names::add(self.facts, Use::Listed, line, &[names::RES, raw].concat());
                }
                return;
            }
            b"get_base_dir"
                if matches!(
                    self.token(at.wrapping_sub(2)),
                    Word(b"resource_path" | b"scene_file_path" | b"filename")
                ) =>
            {
                let line = self.line(at);
                return names::add_as_it_is(self.facts, Use::Listed, line, b"./");
            }
            _ => return,
        };
        self.path_argument(at, at + 2, how);
    }

    /// Where the path starts, in a call that creates a file. A script may go on to load what it has made.
    fn written_path(&self, at: usize, name: &[u8]) -> Option<usize> {
        let second = || {
            let mut position = at + 2;
            while !matches!(self.token(position), Mark(b',' | b')') | End) && position < at + LONGEST_EXPRESSION {
                position = self.after_brackets(position);
            }
            (self.token(position) == Mark(b',')).then_some(position + 1)
        };
        match name {
            b"open" => matches!(self.token(second()? + 2), Word(b"WRITE" | b"WRITE_READ")).then_some(at + 2),
            b"copy" | b"copy_absolute" | b"rename" | b"rename_absolute" => second(),
            // Godot 3 takes the path first.
            b"save" if self.token(at.wrapping_sub(2)) == Word(b"ResourceSaver") => {
                if matches!(self.token(at + 2), Text { .. }) {
                    Some(at + 2)
                } else {
                    second()
                }
            }
            b"save_png" | b"save_jpg" | b"save_webp" | b"save_exr" => Some(at + 2),
            _ => None,
        }
    }

    fn path_argument(&mut self, at: usize, start: usize, how: Use) {
        if self.token(at + 1) != Mark(b'(') {
            return;
        }
        let (mut path, end) = self.expression(start);
        if !matches!(self.token(end), Mark(b')' | b',')) {
            // As in `load("a" if x else "b")`, where each string names a whole file.
            self.is_taken
                .iter_mut()
                .take(end)
                .skip(at)
                .for_each(|is_taken| *is_taken = false);
            path.clear();
        }
        let place = self.place(at, start..end);
        if path.contains(&NAME_START) || path.contains(&WILDCARD) {
            names::add_as_it_is(self.facts, how, place, &path);
        } else {
            names::add(self.facts, how, place, &path);
        }
    }
}
