//! The figures that a window shows side by side.

use super::*;

fn labels(run: &Run) -> Vec<String> {
    run.state.statistics.table.keys().map(|method| method.label()).collect()
}

/// Chooses each back end in turn. The table must stay as it is until all its rows change at once.
fn choose_each(mut run: Run, choices: &[(Kind, &[&str])]) -> Run {
    run.state.shows_timings = true;
    for &(kind, expected) in choices {
        let before = run.state.statistics.table.clone();
        run.apply(Command::UseBackend(kind));
        run.until(|run| {
            run.frame();
            run.state.statistics.table != before
        });
        assert_eq!(labels(&run), expected);
        assert!(before.iter().all(|(method, figures)| run.state.statistics.table[method][0] != figures[0]));
    }
    run
}

#[test]
fn trying_another_back_end_measures_all_of_them_again() {
    let choices: [(Kind, &[&str]); 2] = [(Kind::Reference, &["reference"]), (Kind::Cpu, &["cpu", "reference"])];
    let mut run = choose_each(Run::new(without_gpu(), Some(Kind::Reference)), &choices);

    let measured = run.state.statistics.table.clone();
    run.apply(Command::UseBackend(Kind::Reference));
    (0..200).for_each(|_| _ = run.frame());
    assert_eq!(run.state.statistics.table, measured, "nothing is measured twice");

    run.direct(set_number(keys::ZOOM, 2.0));
    run.frame();
    assert_eq!(labels(&run), [""; 0], "the figures were of other work");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_paused_window_measures_too() {
    let mut run = Run::new(with_gpu(), Some(Kind::Wgpu));
    run.apply(Command::TogglePause);
    choose_each(run, &[(Kind::Wgpu, &["wgpu"]), (Kind::Cpu, &["wgpu", "cpu"])]);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn nvidia_cuda_is_compared_on_every_route() {
    for (_, route) in CudaRoute::NAMED {
        let choices: [(Kind, &[&str]); 2] = [(Kind::Wgpu, &["wgpu"]), (Kind::Cuda, &["cuda", "wgpu"])];
        choose_each(Run::new(by_route(route), Some(Kind::Wgpu)), &choices);
    }
}

#[test]
fn nothing_is_measured_while_no_figure_is_on_screen() {
    let mut run = Run::new(without_gpu(), Some(Kind::Cpu));
    (0..200).for_each(|_| _ = run.next_picture());
    assert_eq!(labels(&run), [""; 0]);
    choose_each(run, &[(Kind::Cpu, &["cpu"])]);
}
