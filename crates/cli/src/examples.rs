//! The examples in `--help`. The tests run every one.

use clap::Command;

/// What follows `tilecraft`, and what that is for.
const EXAMPLES: &[(&str, &str)] = &[
    ("demo --size 640x360", "Write valley.tcw, before.png and after.png in ./demo"),
    ("new town.tcw", "An empty world with the starter tileset"),
    ("new crypt.tct --dungeon", "The sample dungeon, as text for version control"),
    ("new village.tcw --tileset kit/tileset.toml", "With your own models"),
    ("import hills.png island.tcw --vertical-scale 0.25", "A new world from a heightmap"),
    ("import house.vox level.tcw --into --at 10,1,-40", "Add a model to a world"),
    ("export level.tcw level.glb", "A scene for Blender or an engine"),
    ("export level.tcw corner.vox --region 0,0,0 15,15,15", "A part, for MagicaVoxel"),
    ("export level.tcw level.tct --force", "The same world as text, in place of any earlier level.tct"),
    ("edit level.tcw fill 0,0,0 63,0,63 grass", "Lay ground"),
    ("edit level.tcw path lane road 4,4 20,4 20,60", "Lay a road on it"),
    ("edit level.tcw area woods forest --circle 32,32 24", "Plant a forest"),
    ("edit level.tcw --script edits.txt", "Many verbs, saved all or not at all"),
    ("serve level.tcw --listen 0", "On a free port, with a random token"),
    ("dump level.tcw --region 0,0,0 9,9,9", "The tiles in a box"),
    ("info level.tcw --json", "For a script to read"),
    ("trace level.tcw main", "The centre line of a road, for traffic or a camera"),
    ("route level.tcw 0,1,0 22,1,12", "The cells that a unit walks through"),
    (
        "route level.tcw 0,1,0 22,1,12 --cost road=0.5 --smooth",
        "Points to steer by, for one that likes roads",
    ),
    ("explain level.tcw 12,1,4", "Why this tile is here"),
    ("render level.tcw level.png", "All of it"),
    ("render level.tcw above.png --pitch 89 --size 256x256", "A small map"),
    ("fly level.tcw --radius 128 --json", "Measure streaming"),
    ("check level.tcw", "Exit with 1 if anything is damaged, or an item is walled off"),
    ("check level.tcw --reachable", "Also if any room or object cannot be walked to from the start"),
    ("check level.tcw --salvage rescued.tcw", "Also write a mended copy"),
    ("compact level.tcw --small", "As small as it will go"),
    ("pack level.tcw shipped.tcw --small", "The file to put in a game"),
    ("tileset init kit --out guessed.toml", "Guess kinds and styles from the models in ./kit"),
    ("tileset sheet kit sheet.png", "See what kit/tileset.toml makes of them"),
    ("diff old.tcw level.tcw", "What has changed"),
    ("merge old.tcw level.tcw theirs.tcw", "Bring their changes into level.tcw"),
    ("merge old.tcw level.tcw theirs.tcw --theirs", "And let them win any conflict"),
    ("git setup", "Once in each clone"),
    ("git resolve level.tcw --ours", "After a merge that stopped on a conflict"),
    ("completions bash > tilecraft.bash", "Then source that file from ~/.bashrc"),
    ("completions zsh > _tilecraft", "Then put that file in a folder of $fpath"),
];

/// The commands whose first example is also in the program's own help.
const FIRST_STEPS: [&str; 4] = ["demo ", "new ", "edit ", "render "];

/// The program, with examples at the end of its help and of each command's.
pub(crate) fn added_to(program: Command) -> Command {
    let first = FIRST_STEPS.into_iter().filter_map(|words| beginning_with(words).next());
    for_commands_of(with(program, first), "")
}

fn for_commands_of(parent: Command, words: &str) -> Command {
    parent.mut_subcommands(|command| {
        let words = format!("{words}{} ", command.get_name());
        for_commands_of(with(command, beginning_with(&words)), &words)
    })
}

fn beginning_with(words: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    EXAMPLES.iter().copied().filter(move |(line, _)| format!("{line} ").starts_with(words))
}

fn with(command: Command, examples: impl Iterator<Item = (&'static str, &'static str)>) -> Command {
    let lines: String =
        examples.map(|(line, purpose)| format!("\n  # {purpose}\n  tilecraft {line}")).collect();
    if lines.is_empty() {
        return command;
    }
    let before = command.get_after_help().map(|text| format!("{}\n\n", text.to_string().trim_end()));
    command.after_help(format!("{}Examples:{lines}", before.unwrap_or_default()))
}
