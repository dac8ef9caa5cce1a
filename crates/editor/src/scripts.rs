//! Runs the command line's verbs, and a studio's own, on the open world.

use crate::editor::Editor;
use anyhow::{Result, bail, ensure};
use tilecraft::script::{ScriptError, VerbError};
use tilecraft::{World, WorldError};

impl Editor {
    /// Runs a script as one undo step. If a line fails, nothing changes.
    pub(crate) fn run_script(&mut self, script: &str) -> Result<()> {
        ensure!(self.play.is_none(), "stop playing first");
        let mut verbs = script.lines().filter_map(|line| line.split_whitespace().next());
        let Some(first) = verbs.find(|word| !word.starts_with('#')) else { bail!("write a verb first") };
        self.set_tool(self.tool());
        self.document.end_gesture()?;
        let describe = |world: &mut World| self.studio.verbs().describe_blocking(world, script);
        let described = match self.document.replica_mut() {
            Some(replica) => replica.describing(describe),
            None => describe(self.document.world_mut()),
        };
        let transaction = match described {
            Err(ScriptError { cause: VerbError::World(lack @ WorldError::NotLoaded(_)), .. }) => {
                return Err(crate::document::worded(lack));
            }
            described => described?,
        };
        if transaction.is_empty() {
            self.notices.note("The script ran, and changed nothing.");
        }
        self.document.loose = None;
        self.document.apply(&format!("Run {first}"), &transaction)
    }
}
