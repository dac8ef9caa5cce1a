//! Keeping an engine in step with a world.

use crate::foreign::{self, given, output};
use crate::handle::{self, Handle};
use crate::memory::{Keep, Kept};
use crate::plain::no_such;
use crate::status::{Failure, Outcome, TC_UNSUPPORTED, TcStatus, guard, of_world};
use crate::world::{Open, from_world};
use crate::{TcBox, TcChunk, TcPoint, TcText, TcWorld};
use rustc_hash::FxHashSet;
use std::mem::MaybeUninit;
use std::sync::{Mutex, OnceLock};
use std::time::Duration;
use tilecraft::cubegroup::MeshOptions;
use tilecraft::stream::{Budget, Clock, Event, FarKey, Readiness, Viewer, Workers};
use tilecraft::{Stream, StreamOptions, World, WorldError};
use tilecraft_arrays::{Chunk, Space};

/// Loads, paints and meshes what comes into view or is edited, and frees what is left behind. A world may have any number.
#[derive(Debug)]
pub struct TcStream {
    world: Handle<TcWorld>,
    state: Mutex<State>,
}

#[derive(Debug)]
struct State {
    stream: Stream<Chunk>,
    /// Kept so that an update allocates nothing for them.
    viewers: Vec<Viewer>,
    /// The far chunks that the caller has, so that they enter and change as others do.
    far: FxHashSet<FarKey>,
    frame: Kept<TcFrame>,
}

type Events = Vec<Event<Chunk, WorldError>>;

/// What a stream makes. Zeros, or null, give everything, made on worker threads.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct TcStreamOptions {
    /// The coarsest level of detail that has solids.
    pub solids_level: u32,
    /// Leaves out cubes, smooth ground and water, as for a server.
    pub no_meshes: bool,
    /// Leaves out batches and curves.
    pub no_batches: bool,
    /// Leaves out solids.
    pub no_solids: bool,
    /// Darkens the colours of cubes in corners. That takes more triangles.
    pub ambient_occlusion: bool,
    /// Does all work inside each update, within its budget. A library without threads always does.
    pub no_threads: bool,
}

/// Makes a stream with nothing in view yet. Free it with `tc_stream_free`.
#[unsafe(no_mangle)]
pub extern "C" fn tc_stream_new(
    world: *mut TcWorld,
    options: Option<&TcStreamOptions>,
    stream: Option<&mut MaybeUninit<*mut TcStream>>,
) -> TcStatus {
    from_world(world, (stream, "stream"), |open| {
        let own = options.copied().unwrap_or_default();
        let options = StreamOptions::default()
            .with_meshes(
                (!own.no_meshes).then_some(MeshOptions::GREEDY.with_ambient_occlusion(own.ambient_occlusion)),
            )
            .with_batches(!own.no_batches)
            .with_colliders((!own.no_solids).then_some(own.solids_level.try_into().unwrap_or(u8::MAX)));
        #[cfg(feature = "rayon")]
        let workers = if own.no_threads { Workers::blocking() } else { Workers::rayon() };
        #[cfg(not(feature = "rayon"))]
        let workers = Workers::blocking();
        let flattener = open.art.flattener.clone();
        let stream =
            Stream::with_finish(&mut open.world, workers, options, move |content| flattener.chunk(content));
        let state = Mutex::new(State {
            stream,
            viewers: Vec::new(),
            far: FxHashSet::default(),
            frame: Kept::default(),
        });
        Ok(handle::new(TcStream { world: Handle::of(world), state }))
    })
}

/// Frees a stream and its last frame.
#[unsafe(no_mangle)]
pub extern "C" fn tc_stream_free(stream: *mut TcStream) -> TcStatus {
    guard(|| handle::free(stream))
}

/// The shape of what a viewer sees.
pub type TcSight = u32;
/// All within `radius`.
pub const TC_SIGHT_SPHERE: TcSight = 0;
/// All within `radius` on the level, at any height.
pub const TC_SIGHT_CYLINDER: TcSight = 1;
/// A camera's field of view within `radius`. What it has seen stays while it is that near.
pub const TC_SIGHT_FRUSTUM: TcSight = 2;
/// The box `cells`.
pub const TC_SIGHT_CELLS: TcSight = 3;
/// A cylinder, and from there out to `horizon` far chunks, which are larger and coarser and have no solids.
pub const TC_SIGHT_HORIZON: TcSight = 4;

/// A place, and what should be in view around it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct TcViewer {
    /// Where it is.
    pub position: TcPoint,
    /// How far it sees.
    pub radius: f64,
    /// How far `TC_SIGHT_HORIZON` sees far chunks.
    pub horizon: f64,
    /// A chunk's level of detail is how many of these distances it lies beyond. Zeros do not count.
    pub levels: [f64; 7],
    /// Where a frustum looks.
    pub forward: TcPoint,
    /// Towards the top of its picture.
    pub up: TcPoint,
    /// From the bottom of its picture to the top, in radians.
    pub field_of_view: f64,
    /// Its picture's width over its height.
    pub aspect: f64,
    /// What `TC_SIGHT_CELLS` sees.
    pub cells: TcBox,
    /// The shape of what it sees.
    pub sight: TcSight,
}

impl TcViewer {
    fn in_world(&self, space: &Space) -> Outcome<Viewer> {
        let (position, radius) = (
            space.world_point(self.position.finite("a viewer's position")?),
            space.world_length(self.radius),
        );
        if !self.levels.iter().chain([&self.radius, &self.horizon]).all(|own| *own >= 0.0) {
            return Err(Failure::invalid("a viewer's radius, horizon and levels must be 0 or more"));
        }
        let viewer = match self.sight {
            TC_SIGHT_SPHERE => Viewer::sphere(position, radius),
            TC_SIGHT_CYLINDER => Viewer::cylinder(position, radius),
            TC_SIGHT_FRUSTUM => {
                let forward = space.world_direction(self.forward.finite("a viewer's forward")?);
                let up = space.world_direction(self.up.finite("a viewer's up")?);
                Viewer::frustum(position, forward, up, self.field_of_view, self.aspect, radius)
            }
            TC_SIGHT_CELLS => Viewer::region(self.cells.into()),
            TC_SIGHT_HORIZON if self.horizon < self.radius => {
                return Err(Failure::invalid("a viewer's horizon must be at least its radius"));
            }
            TC_SIGHT_HORIZON => Viewer::horizon(position, radius, space.world_length(self.horizon)),
            sight => return Err(no_such("sight", sight)),
        };
        Ok(viewer
            .with_levels(self.levels.iter().filter(|own| **own > 0.0).map(|own| space.world_length(*own))))
    }
}

/// How much one update may do. Zeros, or null, set no limit. With work to do, an update always does some.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct TcBudget {
    /// It starts nothing new after this long.
    pub milliseconds: f64,
    /// It gives at most this many chunks.
    pub chunks: u32,
}

static CLOCK: OnceLock<Clock> = OnceLock::new();

/// Gives budgets a clock, for a platform where Rust has none. Only the first call counts.
pub fn set_clock(clock: Clock) {
    _ = CLOCK.set(clock);
}

impl TcBudget {
    fn begin(self) -> Outcome<Budget> {
        let time = Duration::try_from_secs_f64(self.milliseconds / 1000.0)
            .map_err(|_| Failure::invalid(format_args!("a budget cannot be {} ms", self.milliseconds)))?;
        let budget = match CLOCK.get() {
            _ if self.milliseconds == 0.0 => Some(Budget::UNLIMITED),
            #[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
            None => Some(Budget::time(time)),
            clock => clock.map(|clock| Budget::time_by(time, *clock)),
        };
        let budget =
            budget.ok_or_else(|| Failure::new(TC_UNSUPPORTED, "there is no clock for a budget of time"))?;
        Ok(if self.chunks == 0 { budget } else { budget.and_count(self.chunks as usize) })
    }
}

/// What has happened to a chunk.
pub type TcEventKind = u32;
/// It came into view, or is no longer empty.
pub const TC_EVENT_ENTERED: TcEventKind = 0;
/// It was edited, or has another level of detail. All that you have of it is replaced.
pub const TC_EVENT_CHANGED: TcEventKind = 1;
/// It went out of view, or became empty.
pub const TC_EVENT_LEFT: TcEventKind = 2;
/// It could not be made, which is not the same as being empty. What you have of it stands.
pub const TC_EVENT_FAILED: TcEventKind = 3;

/// The name of a chunk, for your own table of them. All four numbers count.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TcKey {
    /// Its low corner, in chunks along the world's X.
    pub x: i32,
    /// And along its Y.
    pub y: i32,
    /// And along its Z.
    pub z: i32,
    /// 0 for an ordinary chunk, and higher the larger a far chunk is.
    pub far_level: u32,
}

/// Something to mirror in your engine.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct TcEvent {
    /// What has happened.
    pub kind: TcEventKind,
    /// To which chunk.
    pub key: TcKey,
    /// How it failed, or `TC_OK`.
    pub status: TcStatus,
    /// Why it failed.
    pub error: TcText,
    /// What it holds, if it entered or changed, and otherwise zeros.
    pub chunk: TcChunk,
}

impl TcEvent {
    fn new(
        keep: &mut Keep,
        open: &mut Open,
        far: &mut FxHashSet<FarKey>,
        event: Event<Chunk, WorldError>,
    ) -> Self {
        let ([x, y, z], mut own) = (event.key().to_array(), Self::default());
        own.key = TcKey { x, y, z, far_level: 0 };
        if let Event::FarShown { key, .. } | Event::FarLeft { key } = event {
            own.key.far_level = key.level.into();
        }
        match event.map(|chunk| TcChunk::new(keep, &mut open.art.palette, open.world.objects(), chunk)) {
            Event::Entered { chunk, .. } => Self { kind: TC_EVENT_ENTERED, chunk, ..own },
            Event::FarShown { key, chunk } if far.insert(key) => {
                Self { kind: TC_EVENT_ENTERED, chunk, ..own }
            }
            Event::Changed { chunk, .. } | Event::FarShown { chunk, .. } => {
                Self { kind: TC_EVENT_CHANGED, chunk, ..own }
            }
            Event::Failed { error, .. } => Self {
                kind: TC_EVENT_FAILED,
                status: of_world(&error),
                error: keep.text(&error.to_string()),
                ..own
            },
            Event::FarLeft { key } => {
                far.remove(&key);
                Self { kind: TC_EVENT_LEFT, ..own }
            }
            _ => Self { kind: TC_EVENT_LEFT, ..own },
        }
    }
}

/// What one update gives. The stream owns all that it points to, until its next update.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct TcFrame {
    /// In the order in which to mirror them.
    pub events: *const TcEvent,
    /// How many.
    pub event_count: usize,
    /// How many chunks and stacks are still to come, for a loading bar.
    pub waiting: usize,
    /// Whether all that is in view has been given.
    pub is_settled: bool,
}

fn with_stream<T>(
    stream: *const TcStream,
    call: impl FnOnce(&mut State, &mut Open) -> Outcome<T>,
) -> Outcome<T> {
    let stream = handle::get(stream)?;
    let state = &mut *handle::lock(&stream.state)?;
    stream.world.with(|open| call(state, open))
}

/// # Safety
/// There must be `count` viewers.
unsafe fn advance(
    stream: *mut TcStream,
    (viewers, count): (*const TcViewer, usize),
    frame: Option<&mut MaybeUninit<TcFrame>>,
    update: impl FnOnce(&mut Stream<Chunk>, &mut World, &[Viewer]) -> Outcome<Events>,
) -> TcStatus {
    guard(|| {
        let frame = output(frame, "frame")?;
        // SAFETY: The caller promises it.
        let given = unsafe { foreign::items(viewers, count, "viewers") }?;
        with_stream(stream, |State { stream, viewers, far, frame: last }, open| {
            // The new chunks can have this memory, and it is warm.
            *last = Kept::default();
            viewers.clear();
            given.iter().try_for_each(|own| own.in_world(&open.space).map(|own| viewers.push(own)))?;
            let events = update(stream, &mut open.world, viewers)?;
            *last = Kept::new(|keep| {
                let (events, event_count) =
                    keep.list(events, |keep, event| TcEvent::new(keep, open, far, event));
                let is_settled = stream.is_settled(&open.world, viewers);
                TcFrame { events, event_count, waiting: stream.waiting(), is_settled }
            });
            *frame = last.value;
            Ok(())
        })
    })
}

/// The call to make once a frame. It waits for no worker, and allocates nothing if nothing has changed.
///
/// # Safety
/// Each array must be as long as its count says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tc_stream_update(
    stream: *mut TcStream,
    viewers: *const TcViewer,
    count: usize,
    budget: Option<&TcBudget>,
    frame: Option<&mut MaybeUninit<TcFrame>>,
) -> TcStatus {
    let update = |stream: &mut Stream<Chunk>, world: &mut World, viewers: &[Viewer]| {
        Ok(stream.update(world, viewers, budget.copied().unwrap_or_default().begin()?))
    };
    // SAFETY: The caller promises it.
    unsafe { advance(stream, (viewers, count), frame, update) }
}

/// Updates until all that is in view has come, as behind a loading screen, or until a source is pending.
///
/// # Safety
/// Each array must be as long as its count says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tc_stream_settle_blocking(
    stream: *mut TcStream,
    viewers: *const TcViewer,
    count: usize,
    frame: Option<&mut MaybeUninit<TcFrame>>,
) -> TcStatus {
    let update = |stream: &mut Stream<Chunk>, world: &mut World, viewers: &[Viewer]| {
        Ok(stream.try_settle_blocking(world, viewers))
    };
    // SAFETY: The caller promises it.
    unsafe { advance(stream, (viewers, count), frame, update) }
}

/// Whether it is safe to put a player somewhere.
pub type TcReadiness = u32;
/// Some of its chunks are on their way.
pub const TC_READINESS_WAITING: TcReadiness = 0;
/// Each has been given, or is empty.
pub const TC_READINESS_READY: TcReadiness = 1;
/// No viewer sees all of it.
pub const TC_READINESS_OUT_OF_VIEW: TcReadiness = 2;
/// One has failed.
pub const TC_READINESS_FAILED: TcReadiness = 3;

/// Whether the chunks of a box have been given.
#[unsafe(no_mangle)]
pub extern "C" fn tc_stream_readiness(
    stream: *const TcStream,
    area: Option<&TcBox>,
    readiness: Option<&mut MaybeUninit<TcReadiness>>,
) -> TcStatus {
    guard(|| {
        let (readiness, area) = (output(readiness, "readiness")?, *given(area, "area")?);
        *readiness = match with_stream(stream, |state, _| Ok(state.stream.readiness(area.into())))? {
            Readiness::Ready => TC_READINESS_READY,
            Readiness::OutOfView => TC_READINESS_OUT_OF_VIEW,
            Readiness::Failed => TC_READINESS_FAILED,
            _ => TC_READINESS_WAITING,
        };
        Ok(())
    })
}

/// Tries the chunks that failed again, as when a connection is back.
#[unsafe(no_mangle)]
pub extern "C" fn tc_stream_retry(stream: *mut TcStream) -> TcStatus {
    guard(|| {
        with_stream(stream, |state, open| {
            state.stream.retry_failed(&mut open.world);
            Ok(())
        })
    })
}
