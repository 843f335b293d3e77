import openmm
from job import ON_GPU, answer
from openmm import app

force_field = app.ForceField("tip3p.xml")
water = app.Modeller(app.Topology(), [])
water.addSolvent(force_field, boxSize=openmm.Vec3(1.5, 1.5, 1.5))
system = force_field.createSystem(water.topology, nonbondedMethod=app.PME, nonbondedCutoff=0.7)
# Left alone, each platform would choose a grid of its own.
nonbonded = next(force for force in system.getForces() if isinstance(force, openmm.NonbondedForce))
nonbonded.setPMEParameters(3.5, 16, 16, 16)

integrator = openmm.VerletIntegrator(0.001)
integrator.setConstraintTolerance(1e-6)
context = openmm.Context(system, integrator, openmm.Platform.getPlatformByName("CUDA" if ON_GPU else "Reference"))
context.setPositions(water.positions)
context.applyConstraints(1e-6)
integrator.step(4)

state = context.getState(energy=True, forces=True, velocities=True)
values = dict(energy=state.getPotentialEnergy(), forces=state.getForces(True), velocities=state.getVelocities(True))
answer(**{name: value.value_in_unit_system(openmm.unit.md_unit_system) for name, value in values.items()})
