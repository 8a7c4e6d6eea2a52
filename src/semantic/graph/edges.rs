//! The edges of a graph, in one allocation.

#[derive(Default)]
pub struct Edges {
    /// Where those of each node start in `targets`, and where the last ones end.
    starts: Vec<u32>,
    targets: Vec<u32>,
}

impl Edges {
    pub(super) fn new(nodes: usize, pairs: impl Iterator<Item = (usize, usize)> + Clone) -> Self {
        let mut starts = vec![0; nodes + 1];
        pairs.clone().for_each(|(from, _)| starts[from] += 1);
        (0..nodes).for_each(|node| starts[node + 1] += starts[node]);
        let mut targets = vec![0; starts[nodes] as usize];
        pairs.for_each(|(from, to)| {
            starts[from] -= 1;
            targets[starts[from] as usize] = to as u32;
        });
        Self { starts, targets }
    }

    pub fn from(&self, node: usize) -> impl Iterator<Item = usize> + Clone {
        let range = self.starts[node] as usize..self.starts[node + 1] as usize;
        self.targets[range].iter().map(|&target| target as usize)
    }

    pub(super) fn reversed(&self) -> Self {
        Self::new(self.starts.len() - 1, self.pairs().map(|(from, to)| (to, from)))
    }

    pub(super) fn with(&self, more: &[(usize, usize)]) -> Self {
        Self::new(self.starts.len() - 1, self.pairs().chain(more.iter().copied()))
    }

    fn pairs(&self) -> impl Iterator<Item = (usize, usize)> + Clone {
        (0..self.starts.len() - 1).flat_map(|node| self.from(node).map(move |to| (node, to)))
    }
}
