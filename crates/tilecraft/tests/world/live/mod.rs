//! Live editing. All but `sockets` carry the messages by hand, so that each test chooses their order.

mod bad_input;
mod crossing;
mod extended;
mod loose;
mod ordering;
mod returning;
#[cfg(feature = "live-sockets")]
mod sockets;
mod undo;

use crate::random::{Random, contents};
use crate::{Saved, small_world};
use std::collections::VecDeque;
use tilecraft::codec::Bytes;
use tilecraft::live::{Event, Hub, Limits, LiveError, Outgoing, PeerId, Replica, Token};
use tilecraft::{CellBox, Slot, Transaction, World, script};

fn token() -> Token {
    Token::new("sesame").unwrap()
}

struct Member {
    replica: Replica,
    peer: PeerId,
    /// Sent by the hub, and still on the way.
    mail: VecDeque<Bytes>,
    events: Vec<Event>,
}

/// A hub and its replicas.
struct Room {
    hub: Hub,
    saved: Saved,
    members: Vec<Member>,
}

impl Room {
    /// With `members` who hold every chunk of the world that `script` makes.
    fn new(script: &str, members: usize) -> Self {
        let mut world = small_world();
        script::run_blocking(&mut world, script).unwrap();
        Self::of(world, members)
    }

    fn of(world: World, members: usize) -> Self {
        let saved = Saved::new(world);
        let hub = Hub::open(saved.open(), token(), Limits::default(), 1).unwrap();
        let mut room = Self { hub, saved, members: Vec::new() };
        for _ in 0..members {
            let member = room.join();
            room[member].fetch_area(CellBox::EVERYWHERE);
        }
        room.settle();
        room
    }

    fn join(&mut self) -> usize {
        let peer = self.hub.connect();
        self.hub.receive_blocking(peer, Replica::hello(&token()));
        let mut mail = VecDeque::from(self.post(Some(peer)));
        let replica = Replica::join(token(), mail.pop_front().unwrap(), None).unwrap();
        self.members.push(Member { replica, peer, mail, events: Vec::new() });
        self.members.len() - 1
    }

    /// Saves, sorts the mail, and returns that of a `stranger`.
    fn post(&mut self, stranger: Option<PeerId>) -> Vec<Bytes> {
        let mut theirs = Vec::new();
        for order in self.hub.save().unwrap() {
            let Outgoing::Send(peer, message) = order else { continue };
            match self.members.iter_mut().find(|member| member.peer == peer) {
                Some(member) => member.mail.push_back(message),
                None => theirs.extend((stranger == Some(peer)).then_some(message)),
            }
        }
        theirs
    }

    /// Gives the hub what a member has to say, and returns how many messages that was.
    fn send(&mut self, member: usize) -> usize {
        let Member { replica, peer, .. } = &mut self.members[member];
        let messages = std::iter::from_fn(|| replica.next_message());
        let count = messages.inspect(|message| _ = self.hub.receive_blocking(*peer, message.clone())).count();
        self.post(None);
        count
    }

    /// Gives a member up to `most` of its messages, and returns how many.
    fn deliver(&mut self, member: usize, most: usize) -> usize {
        let Member { replica, mail, events, .. } = &mut self.members[member];
        let count = most.min(mail.len());
        mail.drain(..count).for_each(|message| replica.receive(message).unwrap());
        events.extend(replica.update().unwrap());
        count
    }

    /// Carries messages, the first member's first, until there are none.
    fn settle(&mut self) {
        let members = 0..self.members.len();
        while members
            .clone()
            .map(|member| self.deliver(member, usize::MAX) + self.send(member))
            .sum::<usize>()
            > 0
        {}
    }

    /// Loses a member's mail with its connection, and gives it another. The hub does not notice.
    fn redial(&mut self, member: usize) {
        let member = &mut self.members[member];
        member.mail.clear();
        member.peer = self.hub.connect();
        member.replica.reconnected(None);
    }

    /// Loses whatever the hub has not saved, and all mail.
    fn crash(mut self, seed: u64) -> Self {
        drop(self.hub);
        self.hub = Hub::open(self.saved.open(), token(), Limits::default(), seed).unwrap();
        (0..self.members.len()).for_each(|member| self.redial(member));
        self
    }

    fn paint(&mut self, member: usize, xs: std::ops::RangeInclusive<i32>, kind: &str) {
        let area = CellBox::new([*xs.start(), 0, 0], [*xs.end(), 0, 0]);
        let edit = Transaction::new().fill(Slot::Body, area, self[member].world().tile(kind).unwrap());
        self[member].apply(kind, &edit).unwrap();
    }

    /// Makes on a member's replica what a verb would do to it.
    fn verb(&mut self, member: usize, line: &str) {
        let (world, words) = (self[member].world_mut(), Vec::from_iter(line.split(' ').map(String::from)));
        let undo = script::run_verb_blocking(world, &words).unwrap();
        let edit = world.apply(&undo).unwrap().undo;
        self[member].apply(&words[0], &edit).unwrap();
    }

    /// The first letters of the kinds along the x axis, as a member sees them.
    fn row(&self, member: usize) -> String {
        let world = self.members[member].replica.world();
        let letter =
            |x| world.get(Slot::Body, [x, 0, 0]).unwrap().map(|tile| &world.kinds()[tile.kind()].name[..1]);
        (0..10).map(|x| letter(x).unwrap_or(".")).collect()
    }

    fn refusals(&self, member: usize) -> Vec<&str> {
        let events = self.members[member].events.iter();
        events
            .filter_map(
                |event| if let Event::Refused { reason, .. } = event { Some(&**reason) } else { None },
            )
            .collect()
    }

    /// Settles, checks that every member holds what the file does, and returns the first's row.
    #[track_caller]
    fn agreed(&mut self) -> String {
        self.settle();
        self.members.iter_mut().for_each(|member| member.replica.fetch_area(CellBox::EVERYWHERE));
        self.settle();
        let in_file = contents(&mut World::open_read_only(&self.saved.path).unwrap());
        for member in &mut self.members {
            assert_eq!(
                (member.replica.pending_edits(), contents(member.replica.world_mut())),
                (0, in_file.clone())
            );
        }
        self.row(0)
    }
}

impl std::ops::Index<usize> for Room {
    type Output = Replica;

    fn index(&self, member: usize) -> &Replica {
        &self.members[member].replica
    }
}

impl std::ops::IndexMut<usize> for Room {
    fn index_mut(&mut self, member: usize) -> &mut Replica {
        &mut self.members[member].replica
    }
}

#[test]
fn any_order_of_edits_undos_evictions_drops_and_crashes_converges() {
    for seed in 0..6 {
        let (mut room, mut random) = (Room::new("fill -12,-1,-12 12,-1,12 grass", 3), Random::new(seed));
        for step in 0..400 {
            let member = random.below(room.members.len());
            let mut outcome = Ok(());
            match random.below(40) {
                0..14 => {
                    let edit = random.edit(room[member].world_mut());
                    outcome = room[member].apply("edit", &edit).map(drop);
                }
                14..17 => outcome = room[member].undo().map(drop),
                17 => outcome = room[member].redo().map(drop),
                18 => room[member].begin("drag"),
                19 => room[member].end(),
                20 => room[member].world_mut().unload(|key| key.x % 2 == 0),
                21 => room.redial(member),
                22 if step % 3 == 0 => room = room.crash(1000 + step),
                23 if room.members.len() < 5 => _ = room.join(),
                24..31 => _ = room.send(member),
                _ => _ = room.deliver(member, random.below(20)),
            }
            assert!(outcome.as_ref().err().is_none_or(LiveError::is_not_loaded), "seed {seed}: {outcome:?}");
        }
        room.agreed();
        let composed = |world: &mut World| crate::tiles(world, tilecraft::View::Composed);
        assert_eq!(composed(room[0].world_mut()), room.saved.tiles(), "seed {seed}");
        assert!(room.hub.world().objects().len() > 5);
    }
}
