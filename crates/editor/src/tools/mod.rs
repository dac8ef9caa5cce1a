//! The tools. Each is a small state machine that turns presses, drags and releases into transactions, and
//! knows nothing of the window. All that it does between a press and its release is one undo step.

mod area;
pub(crate) mod arrange;
mod draft;
mod eraser;
mod finder;
mod flood;
mod grab;
pub(crate) mod ink;
mod kit;
mod lift;
mod marquee;
mod path;
mod place;
mod route;
mod sculpt;
mod stamp;
mod stroke;

pub(crate) use area::tallness;
pub(crate) use kit::{AreaShape, Kit, MapInk, Sculpting};
pub(crate) use lift::Lift;
pub(crate) use stamp::Stamped;

use crate::aim::{Aim, Level};
use crate::document::Document;
use crate::handles::Handles;
use crate::preview::Preview;
use crate::selection::Selection;
use crate::shown::Shown;
use anyhow::Result;

/// All that a tool may read and change.
pub(crate) struct Bench<'a> {
    pub(crate) document: &'a mut Document,
    pub(crate) shown: &'a mut Shown,
    pub(crate) handles: &'a Handles,
    pub(crate) kit: &'a mut Kit,
    pub(crate) selection: &'a mut Selection,
    pub(crate) level: &'a mut Level,
    /// A tool sets this to hand over to another once the button is up.
    pub(crate) next_tool: &'a mut Option<ToolKind>,
}

pub(crate) trait Tool {
    fn press(&mut self, bench: &mut Bench<'_>, aim: &Aim) -> Result<()>;

    /// Comes in every frame while the button is down, whether or not the pointer has moved.
    fn drag(&mut self, _: &mut Bench<'_>, _: &Aim) -> Result<()> {
        Ok(())
    }

    fn release(&mut self, _: &mut Bench<'_>, _: &Aim) -> Result<()> {
        Ok(())
    }

    /// Comes in every frame while it is busy, wherever the pointer is.
    fn update(&mut self, _: &mut Bench<'_>) -> Result<()> {
        Ok(())
    }

    /// Whether it has work under way that needs more frames.
    fn is_busy(&self) -> bool {
        false
    }

    /// Shows what a press would do, or what a release will.
    fn preview(&mut self, bench: &mut Bench<'_>, aim: &Aim, preview: &mut Preview);

    /// Whether it is in the middle of something that takes several clicks.
    fn is_under_way(&self) -> bool {
        false
    }

    /// Ends that, and keeps what it has made.
    fn finish(&mut self, _: &mut Bench<'_>) {}

    /// Goes back by one of those clicks, unless the last of the document's `steps` is not its own.
    fn step_back(&mut self, _steps: usize) -> Option<StepBack> {
        None
    }
}

/// What it takes for a tool to go back by a click.
pub(crate) enum StepBack {
    /// The click made no edit.
    Alone,
    WithUndo,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ToolKind {
    Move,
    Select,
    Path,
    Area,
    Draw,
    Erase,
    Line,
    Rectangle,
    Flood,
    Pick,
    Sculpt,
    Object,
    Link,
    Stamp,
    Route,
}

impl ToolKind {
    /// The tool, with nothing under way.
    pub(crate) fn start(self) -> Box<dyn Tool> {
        use stroke::{Figure, Stroke};
        match self {
            Self::Move => Box::new(arrange::Arrange::default()),
            Self::Select => Box::new(marquee::Marquee::default()),
            Self::Path => Box::new(path::Path::default()),
            Self::Area => Box::new(area::Area::default()),
            Self::Draw => Box::new(Stroke::new(Figure::Free, false)),
            Self::Erase => Box::new(Stroke::new(Figure::Free, true)),
            Self::Line => Box::new(Stroke::new(Figure::Line, false)),
            Self::Rectangle => Box::new(Stroke::new(Figure::Rectangle, false)),
            Self::Flood => Box::new(flood::Flood),
            Self::Pick => Box::new(ink::Pick),
            Self::Sculpt => Box::new(sculpt::Sculpt::default()),
            Self::Object => Box::new(place::Place),
            Self::Link => Box::new(place::Link::default()),
            Self::Route => Box::new(route::Route::default()),
            Self::Stamp => Box::new(stamp::Stamp::default()),
        }
    }

    /// Whether it paints with the palette's tile or value.
    pub(crate) fn uses_ink(self) -> bool {
        matches!(self, Self::Draw | Self::Erase | Self::Line | Self::Rectangle | Self::Flood | Self::Pick)
    }
}
