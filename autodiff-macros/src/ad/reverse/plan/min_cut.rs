//! A minimum cut, by Dinic's algorithm.

use std::collections::VecDeque;

pub const SOURCE: usize = 0;
pub const SINK: usize = 1;

/// More than any sum of finite capacities.
pub const UNCUTTABLE: u128 = 1 << 100;

pub struct Network {
    /// Each edge's target and spare capacity. Edge `e ^ 1` is the reverse of edge `e`.
    edges: Vec<(usize, u128)>,
    leaving: Vec<Vec<usize>>,
}

impl Network {
    pub fn new() -> Self {
        Self { edges: Vec::new(), leaving: vec![Vec::new(); 2] }
    }

    pub fn node(&mut self) -> usize {
        self.leaving.push(Vec::new());
        self.leaving.len() - 1
    }

    pub fn edge(&mut self, from: usize, to: usize, capacity: u128) {
        for (from, to, capacity) in [(from, to, capacity), (to, from, 0)] {
            self.leaving[from].push(self.edges.len());
            self.edges.push((to, capacity));
        }
    }

    /// Whether each node is on the sink's side. Of all the minimum cuts, this is the one nearest to the source.
    pub fn cut(mut self) -> Vec<bool> {
        loop {
            let distances = self.distances();
            if distances[SINK].is_none() {
                return distances.iter().map(Option::is_none).collect();
            }
            let mut tried = vec![0; self.leaving.len()];
            while self.augment(SOURCE, UNCUTTABLE, &distances, &mut tried) > 0 {}
        }
    }

    fn distances(&self) -> Vec<Option<usize>> {
        let (mut distances, mut queue) = (vec![None; self.leaving.len()], VecDeque::from([(SOURCE, 0)]));
        distances[SOURCE] = Some(0);
        while let Some((node, distance)) = queue.pop_front() {
            for (to, spare) in self.leaving[node].iter().map(|edge| self.edges[*edge]) {
                if spare > 0 && distances[to].is_none() {
                    distances[to] = Some(distance + 1);
                    queue.push_back((to, distance + 1));
                }
            }
        }
        distances
    }

    /// Sends up to `limit` along one shortest path. `tried` counts each node's edges that lead nowhere.
    fn augment(&mut self, node: usize, limit: u128, distances: &[Option<usize>], tried: &mut [usize]) -> u128 {
        if node == SINK {
            return limit;
        }
        while let Some(&edge) = self.leaving[node].get(tried[node]) {
            let (to, spare) = self.edges[edge];
            let is_onward = spare > 0 && distances[to] > distances[node];
            let sent = if is_onward { self.augment(to, limit.min(spare), distances, tried) } else { 0 };
            if sent > 0 {
                self.edges[edge].1 -= sent;
                self.edges[edge ^ 1].1 += sent;
                return sent;
            }
            tried[node] += 1;
        }
        0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_at_the_narrowest_point() {
        let mut network = Network::new();
        let [a, b, joined, after] = [(); 4].map(|()| network.node());
        for (from, to, capacity) in [(SOURCE, a, 2), (SOURCE, b, 2), (a, joined, 9), (b, joined, 9), (joined, after, 3)]
        {
            network.edge(from, to, capacity);
        }
        network.edge(after, SINK, UNCUTTABLE);
        assert_eq!(network.cut()[a..], [false, false, false, true]);
    }
}
