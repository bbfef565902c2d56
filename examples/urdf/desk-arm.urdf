<?xml version="1.0"?>
<!-- A made-up arm of three rods that swing in a horizontal plane. -->
<robot name="desk-arm">
  <link name="base"/>
  <joint name="shoulder" type="revolute">
    <parent link="base"/>
    <child link="upper_arm"/>
    <origin xyz="0 0 0.2"/>
    <axis xyz="0 0 1"/>
    <limit lower="-0.8" upper="2.4" effort="12" velocity="6"/>
    <dynamics damping="0.3"/>
  </joint>
  <link name="upper_arm">
    <inertial>
      <origin xyz="0.14 0 0"/>
      <mass value="1.2"/>
      <inertia ixx="0.001" ixy="0" ixz="0" iyy="0.008" iyz="0" izz="0.008"/>
    </inertial>
  </link>
  <joint name="elbow" type="revolute">
    <parent link="upper_arm"/>
    <child link="forearm"/>
    <origin xyz="0.28 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="0" upper="2.6" effort="6" velocity="6"/>
    <dynamics damping="0.15"/>
  </joint>
  <link name="forearm">
    <inertial>
      <origin xyz="0.12 0 0"/>
      <mass value="0.8"/>
      <inertia ixx="0.0005" ixy="0" ixz="0" iyy="0.004" iyz="0" izz="0.004"/>
    </inertial>
  </link>
  <joint name="wrist" type="revolute">
    <parent link="forearm"/>
    <child link="hand"/>
    <origin xyz="0.24 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-1.4" upper="1.4" effort="1" velocity="8"/>
    <dynamics damping="0.05"/>
  </joint>
  <link name="hand">
    <inertial>
      <origin xyz="0.08 0 0"/>
      <mass value="0.5"/>
      <inertia ixx="0.0003" ixy="0" ixz="0" iyy="0.002" iyz="0" izz="0.002"/>
    </inertial>
  </link>
  <joint name="tip_mount" type="fixed">
    <parent link="hand"/>
    <child link="tip"/>
    <origin xyz="0.14 0 0"/>
  </joint>
  <link name="tip"/>
</robot>
